package dev.millrace.lanes.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** The primitives that have no generated form, on operands that lie densely in memory. */
record LibraryPass(Node node, List<Access> operands, Access result) implements Pass {
    @Override
    public boolean run(long[] slots, int rows) {
        for (int row = 0; row < rows; row++) {
            long from = operands.getFirst().address(slots, row);
            long to = result.address(slots, row);
            switch (node.op()) {
                case Op.Scan _ -> scan(from, to);
                case Op.Gather _ -> gather(from, operands.get(1).address(slots, row), to);
                case Op.SelectK _ -> selectK(from, to);
                default -> throw new IllegalStateException(node + " has a generated form");
            }
        }
        return false;
    }

    /** Floats add up in f64, so that a long row does not drift. */
    private void scan(long from, long to) {
        DType type = node.element();
        int length = node.shape().dim(-1);
        for (long line = 0; line < node.type().bytes(); line += (long) length * type.bytes()) {
            MemorySegment in = Raw.ALL.asSlice(from + line);
            MemorySegment out = Raw.ALL.asSlice(to + line);
            double floats = 0;
            long integers = 0;
            for (int i = 0; i < length; i++) {
                if (type.isFloat()) {
                    floats += Elements.getDouble(in, type, i);
                    Elements.setDouble(out, type, i, floats);
                } else {
                    integers += Elements.getLong(in, type, i);
                    Elements.setLong(out, type, i, integers);
                }
            }
        }
    }

    private void gather(long from, long indices, long to) {
        int last = node.source(0).type().size() - 1;
        int width = node.element().bytes();
        int count = node.type().size();
        for (int i = 0; i < count; i++) {
            long source = from
                    + (long) Math.max(
                                    0,
                                    Math.min(last, Raw.ALL.get(JAVA_INT_UNALIGNED, indices + (long) i * Integer.BYTES)))
                            * width;
            long target = to + (long) i * width;
            switch (width) {
                case 1 -> Raw.ALL.set(JAVA_BYTE, target, Raw.ALL.get(JAVA_BYTE, source));
                case 2 -> Raw.ALL.set(JAVA_SHORT_UNALIGNED, target, Raw.ALL.get(JAVA_SHORT_UNALIGNED, source));
                case 4 -> Raw.ALL.set(JAVA_INT_UNALIGNED, target, Raw.ALL.get(JAVA_INT_UNALIGNED, source));
                default -> Raw.ALL.set(JAVA_LONG_UNALIGNED, target, Raw.ALL.get(JAVA_LONG_UNALIGNED, source));
            }
        }
    }

    private void selectK(long from, long to) {
        DType type = node.source(0).element();
        int length = node.source(0).shape().dim(-1);
        int k = node.shape().dim(-1);
        for (long line = 0; line < node.type().size() / k; line++) {
            new Ranking(from + line * length * type.bytes(), type, to + line * k * Integer.BYTES)
                    .keepGreatest(length, k);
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
