package dev.millrace.lanes.cpu;

import static dev.millrace.engine.memory.Unchecked.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.List;

/** The primitives that have no generated form, on operands that lie densely in memory. */
record LibraryPass(Node node, List<Access> operands, Access result) implements Pass {
    @Override
    public boolean run(long[] slots, int rows) {
        switch (node.op()) {
            case Op.Scan _ -> forEachRun(slots, rows, node.element().isFloat() ? this::scanFloats : this::scanIntegers);
            case Op.SelectK _ -> forEachRun(slots, rows, this::rank);
            case Op.Gather _ -> gather(slots, rows);
            default -> throw new IllegalStateException(node + " has a generated form");
        }
        return false;
    }

    /** Work on consecutive lines of one length. */
    private interface RunWork {
        void run(long from, int lines, int length, long to);
    }

    /** Rows that follow one another without a gap are one run. */
    private void forEachRun(long[] slots, int rows, RunWork work) {
        Access source = operands.getFirst();
        Type type = node.source(0).type();
        int length = type.shape().dim(-1);
        int rowsToRun = source.slot().rowBytes() == type.bytes() ? rows : 1;
        for (int row = 0; row < rows; row += rowsToRun) {
            work.run(source.address(slots, row), type.size() / length * rowsToRun, length, result.address(slots, row));
        }
    }

    /** They add up in f64, so that a long row does not drift. One flat loop suits short lines too. */
    private void scanFloats(long from, int lines, int length, long to) {
        boolean isWide = node.element() == DType.F64;
        double sum = 0;
        for (int i = 0, left = length; i < lines * length; i++) {
            if (isWide) {
                sum += Raw.doubleAt(from, (long) i * Double.BYTES);
                Raw.put(to, (long) i * Double.BYTES, sum);
            } else {
                sum += Raw.floatAt(from, (long) i * Float.BYTES);
                Raw.put(to, (long) i * Float.BYTES, (float) sum);
            }
            if (--left == 0) {
                left = length;
                sum = 0;
            }
        }
    }

    private void scanIntegers(long from, int lines, int length, long to) {
        int width = node.element().bytes();
        long sum = 0;
        for (int i = 0, left = length; i < lines * length; i++) {
            sum += Raw.loadInteger(from + (long) i * width, width);
            Raw.storeInteger(to + (long) i * width, width, sum);
            if (--left == 0) {
                left = length;
                sum = 0;
            }
        }
    }

    private void rank(long from, int lines, int length, long to) {
        DType type = operands.getFirst().element();
        int kept = node.shape().dim(-1);
        Ranking ranking = new Ranking(type, kept);
        for (long line = 0; line < lines; line++) {
            ranking.rank(from + line * length * type.bytes(), length, to + line * kept * Integer.BYTES);
        }
    }

    private void gather(long[] slots, int rows) {
        int last = node.source(0).type().size() - 1;
        int width = node.element().bytes();
        int count = node.type().size();
        long from = operands.getFirst().address(slots, 0);
        long fromBytes = operands.getFirst().slot().rowBytes();
        long indices = operands.getLast().address(slots, 0);
        long indexBytes = operands.getLast().slot().rowBytes();
        long to = result.address(slots, 0);
        for (int row = 0; row < rows; row++, from += fromBytes, indices += indexBytes) {
            for (int i = 0; i < count; i++, to += width) {
                int index = MEMORY.get(JAVA_INT_UNALIGNED, indices + (long) i * Integer.BYTES);
                Raw.storeInteger(
                        to, width, Raw.loadInteger(from + (long) Math.max(0, Math.min(last, index)) * width, width));
            }
        }
    }

    @Override
    public long work() {
        return 4L
                * Math.max(
                        node.type().size(),
                        node.op() instanceof Op.Gather
                                ? 0
                                : node.source(0).type().size());
    }

    @Override
    public String listing() {
        return "call " + node.op().getClass().getSimpleName()
                + operands.stream().map(Access::slot).toList() + " -> " + result.slot() + ", scalar\n";
    }
}
