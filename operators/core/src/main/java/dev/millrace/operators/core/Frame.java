package dev.millrace.operators.core;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.engine.state.Keys;
import java.util.List;
import java.util.Set;

/**
 * Stacks each key's consecutive values on a new first axis.
 *
 * @param step the rows from the start of one frame to the start of the next
 * @param padsTail whether rows that no frame covered at the end make one more frame, filled up with zeros
 * @param expireNs how long a key may be idle in event time, or zero for ever
 */
public record Frame(String column, int size, int step, List<String> keys, boolean padsTail, long expireNs)
        implements OperatorStep {

    @Override
    public Schema schema(List<Schema> inputs) {
        Schema input = inputs.getFirst();
        if (size < 1 || step < 1) {
            throw new PipelineException("a frame's size and step must be at least 1, not " + size + " and " + step);
        }
        Keys.check(input, keys);
        if (keys.contains(column)) {
            throw new PipelineException(Messages.quote(column) + " cannot be both the framed column and a key");
        }
        if (expireNs > 0 && padsTail) {
            throw new PipelineException("'expire' drops a key's last rows, so it cannot go with tail: pad");
        }
        if (expireNs > 0) {
            input.requireTime("'expire'");
        }
        Type type = input.type(column);
        return input.with(column, type.with(type.shape().splice(0, 0, size)));
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(wanted, keys, expireNs > 0 ? List.of(column, Schema.TIME) : List.of(column));
    }

    @Override
    public long stateBytes(List<Schema> inputs) {
        return Batch.footprint(schema(inputs).types(), 1) + KeyTable.FIRST_BYTES;
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return "frames of " + size + " every " + step + " of "
                + inputs.getFirst().select(List.of(column)).layout() + " by "
                + inputs.getFirst().select(keys).layout()
                + (padsTail ? ", padded, of " + inputs.getFirst().layout() : "") + (expireNs > 0 ? ", expiring" : "");
    }

    @Override
    public Operator open(StepContext context) {
        return new Framing(this, context);
    }
}
