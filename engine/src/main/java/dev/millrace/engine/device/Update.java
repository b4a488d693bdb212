package dev.millrace.engine.device;

import dev.millrace.engine.ir.Program;
import java.util.List;

/**
 * Element-wise work on memory in place, which is how aggregates change their state. It is done in {@link Steps}, one
 * after another. Each step reads all of its inputs before it writes, and sees what the steps before it wrote.
 *
 * @param program works on scalars, and is applied to each of the elements
 * @param inputs where the program's inputs lie, by their numbers
 * @param outputs where its outputs go
 */
public record Update(Program program, int elements, List<Place> inputs, List<Place> outputs) {
    /**
     * Memory in records of one size, of which each step takes one.
     *
     * @param origin which of a call's addresses the records start at
     * @param list which of the steps' lists names the record, or {@link Steps#ROWS}
     */
    public record Operand(int origin, int list, long recordBytes) {}

    /** Consecutive elements in a record; or, if it {@code isShared}, one value that serves for all. */
    public record Place(Operand operand, long offsetBytes, boolean isShared) {}

    /** An update that is ready to run. */
    public interface Compiled {
        /** Nothing is checked, so every record that the steps name must exist. */
        void run(long[] origins, Steps steps);
    }
}
