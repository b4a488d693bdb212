package dev.millrace.lanes.cpu;

/** Generated code. Strides and constants are in the code; only its pointers and loop lengths are passed. */
interface Routine {
    void run(long[] pointers, int[] lengths);

    /** Calls with nothing to do cost little, yet count towards compiling the routine and put it first in the queue. */
    default void runEmpty(long[] pointers, int[] noLengths, int times) {
        for (int call = 0; call < times; call++) {
            run(pointers, noLengths);
        }
    }
}
