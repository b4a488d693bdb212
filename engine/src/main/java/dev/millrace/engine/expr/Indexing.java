package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** NumPy's subscripts: integers, slices, {@code None}, {@code ...}, and one index that is a list or is computed. */
final class Indexing {
    private final Args args;
    private Node x;
    private int axis;
    private @Nullable Node computed;
    private int computedAxis;

    private Indexing(Args args, Node x) {
        this.args = args;
        this.x = x;
    }

    static Node lower(Args args) {
        Indexing indexing = new Indexing(args, args.value(args.all().getFirst()).node());
        List<Expr> subscripts = args.all().subList(1, args.all().size());
        long ellipses = subscripts.stream()
                .filter(subscript -> Syntax.is(subscript, Syntax.ELLIPSIS))
                .count();
        long named = subscripts.stream()
                        .filter(subscript -> !Syntax.is(subscript, Syntax.NONE))
                        .count()
                - ellipses;
        int spare = (int) (indexing.x.shape().rank() - named);
        if (spare < 0 || ellipses > 1 || subscripts.isEmpty()) {
            throw new PipelineException(indexing.x.type() + " cannot take "
                    + Messages.count(subscripts.size(), "subscript") + "; axes count within one row");
        }
        subscripts.forEach(subscript -> indexing.apply(subscript, spare));
        Node positions = indexing.computed;
        if (positions == null) {
            return indexing.x;
        }
        Node taken = indexing.take(positions);
        return indicesAreApart(subscripts)
                ? toFront(taken, indexing.computedAxis, positions.shape().rank())
                : taken;
    }

    /** NumPy puts a list's axes first if anything but integers stands between it and an integer, as in {@code x[0, :, [1, 2]]}. */
    private static boolean indicesAreApart(List<Expr> subscripts) {
        int[] places = IntStream.range(0, subscripts.size())
                .filter(i -> !Syntax.isAxisSubscript(subscripts.get(i)))
                .toArray();
        return places[places.length - 1] - places[0] >= places.length;
    }

    private static Node toFront(Node x, int from, int count) {
        IntStream moved = IntStream.range(from, from + count);
        return Views.transpose(
                x,
                IntStream.concat(moved, IntStream.range(0, x.shape().rank()))
                        .distinct()
                        .toArray());
    }

    private void apply(Expr subscript, int spareAxes) {
        if (Syntax.is(subscript, Syntax.ELLIPSIS)) {
            axis += spareAxes;
        } else if (Syntax.is(subscript, Syntax.NONE)) {
            x = Views.expand(x, axis++);
        } else if (subscript instanceof Expr.Call call && call.function().equals(Syntax.SLICE)) {
            slice(call.arguments());
        } else {
            index(args.value(subscript));
        }
    }

    private void slice(List<Expr> parts) {
        int length = x.shape().dim(axis);
        int step = Syntax.is(parts.get(2), Syntax.NONE) ? 1 : args.integer(parts.get(2), "a slice");
        int least = step > 0 ? 0 : -1;
        int start = bound(parts.get(0), step > 0 ? 0 : length - 1, least, length);
        int stop = bound(parts.get(1), step > 0 ? length : -1, least, length);
        int count = step == 0 ? 0 : Math.ceilDiv(stop - start, step);
        if (count < 1) {
            throw new PipelineException("the slice takes nothing from axis " + axis + " of " + x.type());
        }
        x = Views.slice(x, axis++, start, count, step);
    }

    private int bound(Expr expr, int fallback, int least, int length) {
        if (Syntax.is(expr, Syntax.NONE)) {
            return fallback;
        }
        int position = args.integer(expr, "a slice");
        return Math.clamp(position < 0 ? position + length : position, least, length + least);
    }

    private void index(Value index) {
        if (!index.element().isInteger()) {
            throw new PipelineException("needs integers, not " + index.node().type()
                    + (index.element() == DType.BOOL ? "; every row has one shape, so use where()" : ""));
        }
        int length = x.shape().dim(axis);
        Tensor known = index.constant();
        for (int i = 0; known != null && i < known.type().size(); i++) {
            if (known.getLong(i) < -length || known.getLong(i) >= length) {
                throw new PipelineException(known.getLong(i) + " is out of range for axis " + axis + " of " + x.type());
            }
        }
        if (known != null && known.type().isScalar()) {
            x = Views.index(x, axis, Math.floorMod(known.getLong(0), length));
            return;
        }
        if (computed != null) {
            throw new PipelineException("only one subscript may be a list or be computed; write x[i][j] for two");
        }
        Node given = index.node().cast(DType.I64);
        Node position = given.lt(given.like(0)).select(given.add(given.like(length)), given);
        if (known == null) {
            args.faults()
                    .add(
                            Fault.INDEX,
                            position.lt(given.like(0)).or(given.like(length).le(position)));
        }
        computed = position.cast(DType.I32);
        computedAxis = axis++;
    }

    private Node take(Node positions) {
        Shape shape = x.shape();
        int outer = shape.axes(0, computedAxis).size();
        int inner = shape.axes(computedAxis + 1, shape.rank()).size();
        Node blocks = Views.reshape(Node.range(outer, shape.dim(computedAxis) * inner), Shape.of(outer, 1, 1));
        Node lines =
                Views.reshape(positions.mul(inner), Shape.of(positions.type().size(), 1));
        Node flat = blocks.add(lines).add(Node.range(inner, 1));
        return x.gather(Views.reshape(
                flat,
                shape.splice(computedAxis, computedAxis + 1, positions.shape().dims())));
    }
}
