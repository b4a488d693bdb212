package dev.millrace.lanes.cpu;

/** One sweep over a tile of rows. */
interface Pass {
    /** Runs over the rows at these slot addresses, and says whether vector code did the work. */
    boolean run(long[] slots, int rows);

    /** A rough count of the operations for one row. */
    long work();

    String listing();
}
