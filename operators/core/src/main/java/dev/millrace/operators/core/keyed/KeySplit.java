package dev.millrace.operators.core.keyed;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Split;
import dev.millrace.engine.graph.Step;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Splits a {@link Sharded} step over processes. Its shares get each row's number in order of arrival as a column, and
 * keep the two columns that order their output, so gathering them is the same merge as that of shards.
 */
public final class KeySplit {
    static final String ARRIVAL = Schema.HIDDEN + "arrival";
    static final String MAJOR = Schema.HIDDEN + "major";
    static final String MINOR = Schema.HIDDEN + "minor";
    static final Type WORD = Type.of(DType.I64);

    /** How the gathering knows that a share which has sent nothing will send nothing earlier. */
    public enum Order {
        /** A row's major is a time, and it is sent before the output's watermark reaches that time. */
        BY_WATERMARK,
        /** Each input row gives one row, whose major is its arrival number. */
        ROW_FOR_ROW
    }

    private KeySplit() {}

    /** See {@link OperatorStep#split}. */
    public static Optional<Split> of(OperatorStep whole, List<String> keys, Order order, int shares, boolean spills) {
        return keys.isEmpty()
                ? Optional.empty()
                : Optional.of(new Split(
                        new Numbering(),
                        IntStream.range(0, shares)
                                .<Step>mapToObj(share -> new Selection(keys, share, shares))
                                .toList(),
                        new KeyShare(whole, order == Order.BY_WATERMARK ? Type.of(DType.TIMESTAMP) : WORD, spills),
                        new Gathering(order)));
    }

    static Schema without(Schema schema, String... columns) {
        return schema.select(schema.names().stream()
                .filter(name -> !List.of(columns).contains(name))
                .toList());
    }
}
