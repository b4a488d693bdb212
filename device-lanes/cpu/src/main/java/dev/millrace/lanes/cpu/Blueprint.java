package dev.millrace.lanes.cpu;

/** The description from which both forms of a routine are generated. */
interface Blueprint {
    /** The lanes of the vector form, or 1 if there is none. */
    int lanes();

    /** Says everything that the code depends on, so that equal listings can share their routines. */
    String listing();

    /** Writes the method's body, using vectors if the code has more than one lane. */
    void emit(Code code);

    /** Lengths for a short call that takes every branch which real calls will. */
    int[] rehearsalLengths();

    int pointerCount();

    /** How far from a pointer, either way, a call with the rehearsal lengths can reach. */
    long rehearsalReachBytes();
}
