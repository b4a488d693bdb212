package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.device.Steps;
import dev.millrace.engine.state.Words;

/** A fold of f64 that is written in Java, and so is called for each element of each step. An instance has one thread. */
abstract class JavaFold<S> implements Folder, Operation.States<S> {
    final Part part;

    private final long cellWords;
    private final int elements;
    private long[] addresses = {};
    private Steps steps = new Steps(0);
    private int step;
    private int element;

    JavaFold(Part part, long cellWords) {
        this.part = part;
        this.cellWords = cellWords;
        elements = part.measure().elements();
    }

    @Override
    public final void run(Operation operation, long[] bound, Steps listed) {
        addresses = bound;
        steps = listed;
        for (step = 0; step < steps.count(); step++) {
            for (element = 0; element < elements; element++) {
                operation.apply(this);
            }
        }
    }

    /** The first word of the element's state in a list's cell, for {@link Words#read}. */
    final long state(int list) {
        return addresses[Part.CELLS] / Long.BYTES + steps.get(list, step) * cellWords + part.word(0, element);
    }

    /** A later word of a state. */
    final long word(long state, int word) {
        return state + (long) word * elements;
    }

    /** The bits of the row's element. */
    final long value() {
        return Words.read(inColumn(part.values()));
    }

    final void result(int reading, double value) {
        Words.write(inColumn(part.results(reading)), Double.doubleToRawLongBits(value));
    }

    private long inColumn(int position) {
        return addresses[position] / Long.BYTES + (long) steps.get(Steps.ROWS, step) * elements + element;
    }
}
