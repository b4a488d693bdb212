package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Merges the shares of a keyed step into the order that the whole step would give. */
record Gathering(KeySplit.Order order) implements OperatorStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return KeySplit.without(inputs.getFirst(), KeySplit.MAJOR, KeySplit.MINOR);
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(
                wanted,
                order == KeySplit.Order.BY_WATERMARK
                        ? List.of(KeySplit.MAJOR, KeySplit.MINOR, Schema.TIME)
                        : List.of(KeySplit.MAJOR, KeySplit.MINOR));
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return "the merge of " + inputs.size() + " shares of " + schema(inputs).layout();
    }

    @Override
    public Operator open(StepContext context) {
        return new Gatherer(context);
    }

    private final class Gatherer implements Operator {
        private final StepContext context;
        private final int major;
        private final Remainder[] heads;
        private final Merger merger;
        private long[] reached;
        private long sent;

        Gatherer(StepContext context) {
            this.context = context;
            major = context.output().size();
            heads = Stream.generate(Remainder::new)
                    .limit(context.inputs().size())
                    .toArray(Remainder[]::new);
            merger = new Merger(context, major, major);
            reached = LongStream.generate(() -> Long.MIN_VALUE)
                    .limit(heads.length)
                    .toArray();
        }

        @Override
        public boolean wants(int input) {
            return heads[input].rows() == 0;
        }

        @Override
        public void accept(int input, Batch batch) {
            heads[input].hold(batch);
        }

        @Override
        public void hear(int input, long watermark) {
            reached[input] = Math.max(reached[input], watermark);
        }

        @Override
        public void finish(int input) {
            reached[input] = Long.MAX_VALUE;
        }

        /** The greatest major that can be sent next. */
        private long limit() {
            return order == KeySplit.Order.ROW_FOR_ROW
                    ? sent
                    : IntStream.range(0, heads.length)
                            .filter(this::wants)
                            .mapToLong(input -> reached[input])
                            .min()
                            .orElse(Long.MAX_VALUE);
        }

        private Optional<Remainder> due() {
            long limit = limit();
            return Stream.of(heads)
                    .filter(head ->
                            head.rows() > 0 && head.batch().column(major).getLong(head.next()) <= limit)
                    .findFirst();
        }

        @Override
        public boolean hasOutput() {
            return due().isPresent();
        }

        @Override
        public Outcome poll(long nowNs) {
            // The places of a batch's rows all count in one file.
            String file = due().orElseThrow().batch().places().prefix();
            Remainder[] ready = Stream.of(heads)
                    .filter(head ->
                            head.rows() > 0 && head.batch().places().prefix().equals(file))
                    .toArray(Remainder[]::new);
            Batch merged = merger.merge(ready, limit(), order == KeySplit.Order.ROW_FOR_ROW ? 1 : 0);
            sent += merged.rows();
            return Outcome.of(merged);
        }

        @Override
        public void persist(State state) {
            reached = state.keep(reached);
            sent = state.keep(sent);
            Stream.of(heads).forEach(head -> head.persist(state, context.pool()));
        }

        @Override
        public void close() {
            Stream.of(heads).forEach(Remainder::clear);
        }
    }
}
