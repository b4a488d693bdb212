package dev.millrace.operators.core.aggregate;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A user's aggregate, whose state is copied in and out around each call. An instance has one thread. */
final class CustomFold extends Fold {
    private final Aggregator aggregator;
    private final double[] initial;
    private final double[] own;
    private final double[] other;

    CustomFold(Aggregator aggregator) {
        super(aggregator.initial().length);
        this.aggregator = aggregator;
        initial = aggregator.initial().clone();
        own = new double[words];
        other = new double[words];
    }

    @Override
    void clear(MemorySegment state, long at) {
        save(initial, state, at);
    }

    @Override
    void add(MemorySegment state, long at, long value, long order) {
        if (!Encoding.FLOAT.isMissing(value)) {
            aggregator.add(load(own, state, at), Double.longBitsToDouble(value));
            save(own, state, at);
        }
    }

    @Override
    void merge(MemorySegment state, long at, MemorySegment later, long from) {
        aggregator.merge(load(own, state, at), load(other, later, from));
        save(own, state, at);
    }

    double result(MemorySegment state, long at) {
        return aggregator.result(load(own, state, at));
    }

    private static double[] load(double[] copy, MemorySegment state, long at) {
        Arrays.setAll(copy, word -> getDouble(state, at + word));
        return copy;
    }

    private static void save(double[] copy, MemorySegment state, long at) {
        for (int word = 0; word < copy.length; word++) {
            setDouble(state, at + word, copy[word]);
        }
    }
}
