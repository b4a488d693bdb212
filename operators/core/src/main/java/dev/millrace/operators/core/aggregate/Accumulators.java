package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Steps;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Allocator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The state of some aggregates for numbered entries. An entry's measures lie side by side, to share cache lines. */
public final class Accumulators implements AutoCloseable {
    /** The most that an {@link Operation} uses. */
    static final int LISTS = 4;

    final Cells cells;

    private final Allocator pool;
    private final Schema input;
    private final boolean ordersByTime;
    private final List<Part> parts = new ArrayList<>();
    private final List<KeptValues> keepers = new ArrayList<>();
    private final Folder[] folders;
    private final Texts texts;
    private final long[] addresses;
    private final Steps steps = new Steps(LISTS);

    /** For windows of event time. */
    public Accumulators(Aggregates aggregates, StepContext context) {
        this(aggregates.measures.live(context.inputs().getFirst()), true, context);
    }

    /** Unless it {@code ordersByTime}, the first value is the one that was added first. */
    Accumulators(List<Measure> measures, boolean ordersByTime, StepContext context) {
        this.ordersByTime = ordersByTime;
        pool = context.pool();
        input = context.inputs().getFirst();
        long width = 0;
        int position = Part.FIRST_VALUES;
        for (Measure measure : measures) {
            parts.add(new Part(measure, width, position));
            width = parts.getLast().end();
            position = parts.getLast().results(measure.readings().size());
        }
        addresses = new long[position];
        texts = new Texts(pool);
        cells = new Cells(pool, width);
        folders = folders(context.device()).toArray(Folder[]::new);
        Stream.of(folders).forEach(folder -> folder.blank(cells.at(Cells.BLANK)));
    }

    private List<Folder> folders(Device device) {
        List<Folder> all = new ArrayList<>();
        List<Part> builtIn = new ArrayList<>();
        for (Part part : parts) {
            switch (part.measure().method()) {
                case Measure.Custom(Aggregator aggregator) -> all.add(new CustomFold(aggregator, part, cells.width));
                case Measure.Kept(List<Double> fractions) ->
                    keepers.add(new KeptValues(fractions, part, cells.width, pool));
                default -> builtIn.add(part);
            }
        }
        all.addAll(keepers);
        all.addAll(CompiledFolds.of(builtIn, cells.width * Long.BYTES, ordersByTime, device));
        return all;
    }

    /** Whether the order of its rows' times can change a result. */
    public boolean readsTime() {
        return ordersByTime && parts.stream().anyMatch(Accumulators::isEdge);
    }

    private static boolean isEdge(Part part) {
        return part.measure().method() instanceof Measure.Folded(Folds.Edge _, boolean _, List<?> _);
    }

    /** Adds empty entries until there are this many. */
    public void growTo(int count) {
        cells.growTo(count);
    }

    /** Adds each row of a batch, which it borrows, to its entry. */
    public void add(Batch batch, int[] entries) {
        withValues(batch, () -> run(Operation.ADD, entries, 0, batch.rows()));
    }

    /** Merges each of the first {@code count} source entries, at most {@link Steps#MOST}, as the later one into its target. */
    public void merge(int[] targets, int[] sources, int count) {
        cells.fetch(targets, 0, count);
        run(
                Operation.MERGE,
                steps.count(count).list(0, targets, 0).list(1, targets, 0).list(2, sources, 0));
    }

    /** The result columns of the first {@code count} of the listed entries. */
    public List<Column> results(int[] entries, int count) {
        return withResults(count, () -> run(Operation.READ, entries, 0, count));
    }

    /** Does work whose operations take a batch's rows and give each its results, and gives the columns of those. */
    List<Column> roll(Batch batch, Runnable work) {
        return withResults(batch.rows(), () -> withValues(batch, work));
    }

    private void withValues(Batch batch, Runnable work) {
        texts.sweep(cells.size(), this::replaceHandles);
        List<Column> values = new ArrayList<>();
        for (Part part : parts) {
            if (!part.measure().input().isEmpty()) {
                values.add(texts.words(batch.column(input.indexOf(part.measure().input())), batch.rows()));
                addresses[part.values()] = values.getLast().data().address();
            }
        }
        if (ordersByTime) {
            addresses[Part.TIMES] =
                    batch.column(input.indexOf(Schema.TIME)).data().address();
        }
        work.run();
        values.forEach(Column::release);
    }

    private List<Column> withResults(int rows, Runnable work) {
        List<Column> columns = new ArrayList<>();
        List<Type> types = new ArrayList<>();
        for (Part part : parts) {
            for (int i = 0; i < part.measure().readings().size(); i++) {
                types.add(part.measure().readings().get(i).type());
                columns.add(texts.allocate(types.getLast(), rows));
                addresses[part.results(i)] = columns.getLast().data().address();
            }
        }
        work.run();
        return IntStream.range(0, columns.size())
                .mapToObj(i -> texts.column(types.get(i), rows, columns.get(i)))
                .toList();
    }

    /** Runs an operation of one list for a range of rows, each with its entry. */
    void run(Operation operation, int[] entries, int from, int to) {
        for (int first = from; first < to; first += Steps.MOST) {
            steps.count(Math.min(Steps.MOST, to - first)).firstRow(first).list(0, entries, first);
            cells.fetch(entries, first, first + steps.count());
            run(operation, steps);
        }
    }

    void run(Operation operation, Steps listed) {
        addresses[Part.CELLS] = cells.at(0) * Long.BYTES;
        for (Folder folder : folders) {
            folder.run(operation, addresses, listed);
        }
    }

    private void replaceHandles(LongUnaryOperator replacement) {
        for (Part part : parts) {
            if (part.measure().holdsStrings() && isEdge(part)) {
                cells.replaceAll(part.offset(), replacement);
            }
        }
    }

    public void clear(int entry) {
        release(entry, entry + 1);
        cells.clear(entry);
    }

    /** Drops the entries from this one on. */
    public void truncate(int count) {
        release(count, cells.size());
        cells.truncate(count);
    }

    /** Keeps the listed entries, in ascending order, and numbers them anew from zero. */
    public void retain(int[] kept) {
        for (int i = 0; i <= kept.length && !keepers.isEmpty(); i++) {
            release(i == 0 ? 0 : kept[i - 1] + 1, i == kept.length ? cells.size() : kept[i]);
        }
        cells.retain(kept);
    }

    /** Frees the values that a range of entries keep. */
    private void release(int from, int to) {
        for (int index = 0; index < keepers.size(); index++) {
            for (int entry = from; entry < to; entry++) {
                keepers.get(index).release(cells.at(entry));
            }
        }
    }

    public void persist(State state) {
        cells.persist(state);
        texts.persist(state);
        keepers.forEach(keeper -> keeper.persist(state));
    }

    @Override
    public void close() {
        cells.close();
        texts.close();
        keepers.forEach(KeptValues::close);
    }
}
