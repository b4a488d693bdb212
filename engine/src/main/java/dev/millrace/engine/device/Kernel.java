package dev.millrace.engine.device;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.memory.Pool;
import java.util.List;

/** A program compiled for a device. */
public interface Kernel {
    /** The memory for constants and scratch space on this many lanes, for batches of up to this many rows. */
    long memoryBytes(int lanes, int batchRows);

    /** The generated code, for people to read. */
    String listing();

    /** Loads the constants for one run. */
    Loaded load(Pool pool, int batchRows);

    /** A kernel that is ready to run. Several lanes use it at once. */
    interface Loaded extends AutoCloseable {
        /** Borrows a batch, and gives a column for each of the program's outputs. It must be called on the lane. */
        List<Column> run(Batch batch, Lane lane);

        /** The share of the work so far that vector instructions did, from 0 to 1. */
        double vectorShare();

        @Override
        void close();
    }
}
