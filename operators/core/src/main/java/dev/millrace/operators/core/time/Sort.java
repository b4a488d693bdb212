package dev.millrace.operators.core.time;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.keyed.Portion;
import dev.millrace.operators.core.keyed.Results;
import dev.millrace.operators.core.keyed.Shard;
import dev.millrace.operators.core.keyed.Sharded;
import dev.millrace.operators.core.keyed.Sorter;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts rows in event-time order, as the watermark allows. Ties keep their order of arrival. */
public record Sort() implements OperatorStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return inputs.getFirst().requireTime("sort");
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(wanted, List.of(Schema.TIME));
    }

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.RELEASES_IN_BULK);
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return "a sort of " + inputs.getFirst().layout();
    }

    @Override
    public Operator open(StepContext context) {
        Schema input = context.inputs().getFirst();
        return new Sharded(context, List.of(), () -> new Shard() {
            private final Sorter sorter = new Sorter(context, input);
            private long watermark = Long.MIN_VALUE;

            @Override
            public void accept(int side, Portion own) {
                sorter.add(own.copy());
            }

            @Override
            public void advance(long reached) {
                watermark = reached;
            }

            @Override
            public @Nullable Batch next() {
                Batch sorted = sorter.next(watermark);
                if (sorted == null) {
                    return null;
                }
                List<Column> columns = sorted.columns().subList(0, input.size()).stream()
                        .map(Column::share)
                        .toList();
                Batch result = Results.ordered(
                        columns,
                        sorted.column(input.indexOf(Schema.TIME)),
                        Shard.arrivals(sorted),
                        "the sort's input row");
                sorted.release();
                return result;
            }

            @Override
            public void persist(State state) {
                sorter.persist(state);
                watermark = state.keep(watermark);
            }

            @Override
            public void close() {
                sorter.close();
            }
        });
    }
}
