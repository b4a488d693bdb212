package dev.millrace.lanes.cpu;

import static dev.millrace.engine.memory.Unchecked.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.List;

/** The primitives that have no generated form, on operands that lie densely in memory. */
record LibraryPass(Node node, List<Access> operands, Access result) implements Pass {
    @Override
    public boolean run(long[] slots, int rows) {
        Access first = operands.getFirst();
        switch (node.op()) {
            case Op.Scan _ ->
                forEachLine(slots, rows, node.element().isFloat() ? this::scanFloats : this::scanIntegers);
            case Op.SelectK _ ->
                forEachLine(
                        slots, rows, new Ranking(first.element(), node.shape().dim(-1))::rank);
            case Op.Gather _ -> gather(slots, rows);
            default -> throw new IllegalStateException(node + " has a generated form");
        }
        return false;
    }

    private interface LineWork {
        void run(long from, int length, long to);
    }

    private void forEachLine(long[] slots, int rows, LineWork work) {
        Access first = operands.getFirst();
        int length = node.source(0).shape().dim(-1);
        int lines = node.source(0).type().size() / length;
        long lineBytes = node.source(0).type().bytes() / lines;
        long resultBytes = node.type().bytes() / lines;
        long rowBytes = first.slot().rowBytes();
        long to = result.address(slots, 0);
        for (long row = 0, from = first.address(slots, 0); row < rows; row++, from += rowBytes) {
            for (int line = 0; line < lines; line++, to += resultBytes) {
                work.run(from + line * lineBytes, length, to);
            }
        }
    }

    /** They add up in f64, so that a long row does not drift. */
    private void scanFloats(long from, int length, long to) {
        int width = node.element().bytes();
        double sum = 0;
        for (int i = 0; i < length; i++) {
            sum += Raw.loadFloat(from + (long) i * width, width);
            Raw.storeFloat(to + (long) i * width, width, sum);
        }
    }

    private void scanIntegers(long from, int length, long to) {
        int width = node.element().bytes();
        long sum = 0;
        for (int i = 0; i < length; i++) {
            sum += Raw.loadInteger(from + (long) i * width, width);
            Raw.storeInteger(to + (long) i * width, width, sum);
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
