package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.expr.Fault;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The operators that pick entries along an axis, or join and add to them. */
final class Selection {
    /** Known indices that form up to this many evenly spaced runs become views, which are far faster than a gather. */
    private static final int MOST_RUNS = 8;

    private Selection() {}

    /** Consecutive entries of an axis. A view is never checked again, so this makes sure that they exist. */
    static Node range(Node x, int axis, int start, int count) {
        Operation.require(
                start >= 0 && (long) start + count <= x.shape().dim(axis),
                "it needs " + count + " entries from " + start + " on, along axis " + axis + " of " + x.type());
        return Views.slice(x, axis, start, count, 1);
    }

    static Node concat(Operation op) {
        List<Node> parts = op.inputs();
        Operation.require(!parts.isEmpty(), "it has nothing to join");
        int axis =
                Operation.axis(op.integer("axis", 0), parts.getFirst().shape().rank());
        Operation.require(
                parts.stream()
                                .map(part -> part.type().with(part.shape().with(axis, 1)))
                                .distinct()
                                .count()
                        == 1,
                "cannot join " + Messages.list(parts.stream().map(Node::type).toList()) + " along axis " + axis);
        return Layout.concat(parts, axis);
    }

    static List<Node> split(Operation op) {
        int axis = op.axis(0);
        int length = op.input(0).shape().dim(axis);
        int[] sizes = op.integers("split", 1);
        int even = Math.ceilDiv(length, op.outputCount());
        List<Node> parts = new ArrayList<>();
        for (int part = 0, start = 0; part < op.outputCount(); part++) {
            int size = sizes.length == 0 ? Math.min(even, length - start) : sizes[part];
            parts.add(range(op.input(0), axis, start, size));
            start += size;
        }
        return parts;
    }

    static List<Node> slice(Operation op) {
        Node x = op.input(0);
        int[] starts = op.integers("starts", 1);
        int[] ends = op.integers("ends", 2);
        int[] axes = Operation.axes(op.integers("axes", 3), x.shape().rank());
        int[] steps = op.integers(4);
        for (int i = 0; i < starts.length; i++) {
            int axis = axes.length == 0 ? i : axes[i];
            int step = steps.length == 0 ? 1 : steps[i];
            int length = x.shape().dim(axis);
            int start = Math.clamp(starts[i] < 0 ? starts[i] + length : starts[i], 0, step > 0 ? length : length - 1);
            int end = Math.clamp(
                    ends[i] < 0 ? ends[i] + length : ends[i], step > 0 ? 0 : -1, step > 0 ? length : length - 1);
            int count = Math.ceilDiv(end - start, step);
            if (count <= 0) {
                return List.of();
            }
            x = Views.slice(x, axis, start, count, count == 1 ? 1 : step);
        }
        return List.of(x);
    }

    static Node gather(Operation op) {
        Node x = op.input(0);
        int axis = op.axis(0);
        Node asked = op.input(1).cast(DType.I64);
        Node length = asked.like(x.shape().dim(axis));
        op.fault(Fault.INDEX, op.formula("any(x < -y or x >= y)", asked, length));
        Node indices = op.formula("where(x < 0, x + y, x)", asked, length);
        Node taken =
                take(x, axis, Views.reshape(indices, Shape.of(indices.type().size())));
        return Views.reshape(
                taken, x.shape().splice(axis, axis + 1, asked.shape().dims()));
    }

    static Node pad(Operation op) {
        Node x = op.input(0);
        int[] pads = op.integers("pads", 1);
        int[] axes = Operation.axes(op.integers(3), x.shape().rank());
        String mode = op.text("mode", "constant");
        Node value = op.optional(2)
                .map(given -> Reshaping.drop(
                        given, IntStream.range(0, given.shape().rank()).toArray()))
                .orElse(x.like(op.number("value", 0)));
        Operation.require(
                pads.length == 2 * (axes.length == 0 ? x.shape().rank() : axes.length)
                        && value.element() == x.element(),
                "its pads and value do not fit " + x.type());
        for (int i = pads.length / 2 - 1; i >= 0; i--) {
            int axis = axes.length == 0 ? i : axes[i];
            int before = pads[i];
            int after = pads[pads.length / 2 + i];
            x = range(x, axis, Math.max(0, -before), x.shape().dim(axis) + Math.min(0, before) + Math.min(0, after));
            x = mode.equals("constant")
                    ? Layout.pad(x, axis, before, after, value)
                    : repeat(x, axis, Math.max(0, before), Math.max(0, after), mode);
        }
        return x;
    }

    /** Pads an axis with its own entries. */
    private static Node repeat(Node x, int axis, int before, int after, String mode) {
        int length = x.shape().dim(axis);
        int last = length - 1;
        IntUnaryOperator source = switch (mode) {
            case "edge" -> at -> Math.clamp(at, 0, last);
            case "wrap" -> at -> Math.floorMod(at, length);
            case "reflect" -> at -> last - Math.abs(Math.floorMod(at, Math.max(1, 2 * last)) - last);
            default -> throw Messages.unknown("mode", mode, List.of("constant", "edge", "reflect", "wrap"));
        };
        Type indices = Type.of(DType.I32, Math.toIntExact((long) before + length + after));
        return take(x, axis, Node.constant(Tensor.ofLongs(indices, i -> source.applyAsInt(i - before))));
    }

    static Node triangle(Operation op) {
        Node x = op.input(0);
        Node distance = Node.range(x.shape().dim(-1), 1)
                .sub(Views.expand(Node.range(x.shape().dim(-2), 1), 1));
        Node kept = op.formula(
                op.integer("upper", 1) != 0 ? "x >= y" : "x <= y",
                distance,
                op.optional(1).orElse(distance.like(0)));
        return kept.select(x, x.like(0));
    }

    /** The entries of an axis at a vector of indices, which are in range. */
    private static Node take(Node x, int axis, Node indices) {
        List<Node> runs = indices.isConstant() ? runs(x, axis, Constants.value(indices)) : List.of();
        if (!runs.isEmpty()) {
            return Layout.concat(runs, axis);
        }
        int inner = x.shape().axes(axis + 1, x.shape().rank()).size();
        int block = inner * x.shape().dim(axis);
        Node flat = Layout.along(Node.range(x.type().size() / block, block), 0, 3)
                .add(Layout.along(indices.cast(DType.I32).mul(inner), 1, 3))
                .add(Node.range(inner, 1));
        return Views.reshape(x.gather(flat), x.shape().with(axis, indices.type().size()));
    }

    /** A view for each evenly spaced run of indices, or none if there are too many. */
    private static List<Node> runs(Node x, int axis, Tensor indices) {
        List<Node> runs = new ArrayList<>();
        int size = indices.type().size();
        Operation.require(
                IntStream.range(0, size)
                        .mapToLong(indices::getLong)
                        .allMatch(index -> 0 <= index && index < x.shape().dim(axis)),
                Fault.INDEX.reason());
        int first = 0;
        while (first < size) {
            if (runs.size() == MOST_RUNS) {
                return List.of();
            }
            int end = first + 1;
            long step = end < size ? indices.getLong(end) - indices.getLong(first) : 1;
            while (end < size && indices.getLong(end) - indices.getLong(end - 1) == step) {
                end++;
            }
            runs.add(Views.slice(x, axis, (int) indices.getLong(first), end - first, (int) step));
            first = end;
        }
        return runs;
    }
}
