package dev.millrace.lanes.cpu;

/** Generated code. Strides and constants are in the code; only its pointers and loop lengths are passed. */
interface Routine {
    void run(long[] pointers, int[] lengths);
}
