package dev.millrace.operators.core.aggregate;

/**
 * An aggregate of your own, over numbers. Its state is a few doubles, which the engine keeps off the heap. It is called
 * from several lanes at once, so it must keep nothing in its fields. Over tensors it works element by element, and it
 * is never given a NaN.
 */
public interface Aggregator {
    /** The state of no values. */
    double[] initial();

    void add(double[] state, double value);

    /** Adds to a state the values of another, which came later. */
    void merge(double[] state, double[] later);

    double result(double[] state);
}
