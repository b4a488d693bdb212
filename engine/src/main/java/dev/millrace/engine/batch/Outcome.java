package dev.millrace.engine.batch;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** The good rows that a step made, and the bad ones that lay among them. */
public record Outcome(Batch good, List<Gap> gaps) {
    /** A bad row, and how many good rows came before it. */
    public record Gap(int after, BadRow row) {}

    public static Outcome of(Batch good) {
        return new Outcome(good, List.of());
    }

    /**
     * Hands the rows on as signals. Where {@code inPlace} is false the bad rows all go first, which keeps the batch in
     * one piece.
     */
    public List<Signal> toSignals(boolean inPlace) {
        if (gaps.isEmpty() && good.rows() > 0) {
            return List.of(good);
        }
        List<Signal> signals = new ArrayList<>();
        int sent = 0;
        for (int from = 0, to = 0; from < gaps.size(); from = to) {
            int after = inPlace ? gaps.get(from).after() : 0;
            while (to < gaps.size() && (!inPlace || gaps.get(to).after() == after)) {
                to++;
            }
            if (after > sent) {
                signals.add(good.view(sent, after - sent));
                sent = after;
            }
            signals.add(new Signal.BadRows(
                    gaps.subList(from, to).stream().map(Gap::row).toList()));
        }
        if (good.rows() > sent) {
            signals.add(good.view(sent, good.rows() - sent));
        }
        good.release();
        return signals;
    }

    /** The number of rows, good and bad. */
    public long size() {
        return good.rows() + (long) gaps.size();
    }

    /** Takes this over, and gives what follows its first rows, good and bad. */
    public Outcome skip(long count) {
        int bad = 0;
        while (bad < gaps.size() && gaps.get(bad).after() + (long) bad < count) {
            bad++;
        }
        int from = (int) Math.min(count - bad, good.rows());
        Outcome rest = new Outcome(
                good.view(from, good.rows() - from),
                gaps.stream()
                        .skip(bad)
                        .map(gap -> new Gap(gap.after() - from, gap.row()))
                        .toList());
        good.release();
        return rest;
    }

    /** Takes this over, and gives the same rows at other places. */
    public Outcome placed(String prefix, LongUnaryOperator position, Allocator allocator) {
        Column positions = Column.allocate(allocator, Type.of(DType.I64), good.rows());
        for (int row = 0; row < good.rows(); row++) {
            positions
                    .data()
                    .setAtIndex(
                            JAVA_LONG_UNALIGNED,
                            row,
                            position.applyAsLong(good.places().position(row)));
        }
        Batch moved = new Batch(
                good.rows(), good.columns().stream().map(Column::share).toList(), Places.listed(prefix, positions));
        good.release();
        return new Outcome(
                moved,
                gaps.stream()
                        .map(gap -> new Gap(
                                gap.after(),
                                gap.row()
                                        .at(
                                                prefix,
                                                position.applyAsLong(gap.row().position()))))
                        .toList());
    }

    /** What a later check made of the good rows, with the bad rows of both in order. */
    public Outcome then(Outcome checked) {
        List<Gap> all = new ArrayList<>();
        int later = 0;
        for (Gap gap : gaps) {
            for (; later < checked.gaps.size() && checked.gaps.get(later).after() + later < gap.after(); later++) {
                all.add(checked.gaps.get(later));
            }
            all.add(new Gap(gap.after() - later, gap.row()));
        }
        all.addAll(checked.gaps.subList(later, checked.gaps.size()));
        return new Outcome(checked.good, all);
    }

    /** Takes this over, and adds a column that counts the rows, good and bad, from a number on. */
    public Outcome numbered(long first, Allocator allocator) {
        Column numbers = Column.allocate(allocator, Type.of(DType.I64), good.rows());
        MemorySegment data = numbers.data();
        for (int bad = 0, row = 0; bad <= gaps.size(); bad++) {
            for (int end = bad < gaps.size() ? gaps.get(bad).after() : good.rows(); row < end; row++) {
                data.setAtIndex(JAVA_LONG_UNALIGNED, row, first + bad + row);
            }
        }
        Batch wider = good.withColumns(Stream.concat(good.columns().stream().map(Column::share), Stream.of(numbers))
                .toList());
        good.release();
        return new Outcome(wider, gaps);
    }
}
