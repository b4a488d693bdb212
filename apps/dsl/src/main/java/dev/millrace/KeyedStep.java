package dev.millrace;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.Keys;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Sharded;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** The operator of a user's {@link KeyedFunction}. */
record KeyedStep<I, S, O>(
        List<String> keys, Class<I> rows, Class<S> state, Class<O> results, KeyedFunction<I, S, O> function)
        implements OperatorStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        Schema input = inputs.getFirst();
        Keys.check(input, keys);
        if (!rows.isRecord() || !state.isRecord() || !results.isRecord()) {
            throw new PipelineException("the rows, the state and the results of a keyed step must each be a record");
        }
        input.indexesOf(new RowReader<>(rows, input).columns());
        columnsOf(state);
        Schema output = input.select(keys);
        for (Map.Entry<String, Type> column : columnsOf(results).toMap().entrySet()) {
            if (output.has(column.getKey())) {
                throw new PipelineException("the key " + Messages.quote(column.getKey())
                        + " is added to each result, so " + results.getSimpleName() + " must not have it too");
            }
            output = output.with(column.getKey(), column.getValue());
        }
        return input.isTimed() ? output.with(Schema.TIME, input.type(Schema.TIME)) : output;
    }

    private static Schema columnsOf(Class<?> record) {
        try {
            return new RowWriter<>(record, Schema.empty()).schema();
        } catch (PipelineException problem) {
            throw new PipelineException("in " + record.getSimpleName() + ": " + problem.getMessage(), problem);
        }
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(keys, new RowReader<>(rows, input).columns(), List.of(Schema.TIME));
    }

    @Override
    public Set<Trait> traits() {
        return Sharded.traits(keys, Trait.RELEASES_IN_BULK);
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return "a keyed function of " + inputs.getFirst().layout() + " by " + keys + " with the state "
                + columnsOf(state).layout();
    }

    @Override
    public Operator open(StepContext context) {
        Schema input = context.inputs().getFirst();
        return new Sharded(context, keys, () -> new KeyedShard<>(this, context)) {
            private long latest = Long.MIN_VALUE;

            @Override
            public void accept(int side, Batch batch) {
                if (input.isTimed()) {
                    latest = LongStream.of(Longs.toArray(batch.column(input.indexOf(Schema.TIME))))
                            .reduce(latest, Math::max);
                }
                super.accept(side, batch);
            }

            @Override
            public void persist(State saved) {
                super.persist(saved);
                latest = saved.keep(latest);
            }

            // Timers run on to the last row of any key before the end of time stops them from setting more.
            @Override
            public void advance(long watermark) {
                if (watermark == Long.MAX_VALUE) {
                    super.advance(Timestamps.plus(latest, 1));
                }
                super.advance(watermark);
            }
        };
    }
}
