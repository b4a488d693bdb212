package dev.millrace.engine.ir;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One value computed from a row. Nodes compare by identity; a {@link Program} merges those that mean the same. */
public final class Node {
    /** Constants are folded up to this size, or that of their operands, so that an outer product stays a loop. */
    private static final int LARGEST_FOLDED = 1 << 16;

    private final Op op;
    private final Type type;
    private final List<Node> sources;

    private Node(Op op, Type type, List<Node> sources) {
        this.op = op;
        this.type = type;
        this.sources = sources;
    }

    /** A node, or its value where the sources are constant. */
    public static Node of(Op op, Type type, List<Node> sources) {
        Node node = new Node(op, type, List.copyOf(sources));
        if (sources.isEmpty() || op instanceof Op.View || !sources.stream().allMatch(Node::isConstant)) {
            return node;
        }
        if (op instanceof Op.Elementwise
                && !type.isScalar()
                && sources.stream().allMatch(source -> source.uniform() != null)) {
            List<Node> scalars = sources.stream()
                    .map(source -> constant(requireNonNull(source.uniform())))
                    .toList();
            return Views.broadcast(of(op, type.with(Shape.SCALAR), scalars), type.shape());
        }
        int limit = Math.max(
                LARGEST_FOLDED,
                sources.stream()
                        .mapToInt(source -> source.base().type.size())
                        .max()
                        .orElse(0));
        boolean cheap = !(op instanceof Op.Fft || op instanceof Op.MatMul)
                && type.size() <= limit
                && sources.stream().allMatch(source -> source.type.size() <= limit);
        return cheap ? constant(Interpreter.evaluate(List.of(node), List.of()).getFirst()) : node;
    }

    public static Node input(int column, Type type) {
        return new Node(new Op.Input(column), type, List.of());
    }

    public static Node constant(Tensor value) {
        return new Node(new Op.Constant(value), value.type(), List.of());
    }

    public static Node ofLong(DType type, long value) {
        return constant(Tensor.ofLongs(Type.of(type), _ -> value));
    }

    public static Node ofDouble(DType type, double value) {
        return constant(Tensor.ofDoubles(Type.of(type), _ -> value));
    }

    /** The i32 vector 0, 1, ..., with each entry multiplied by a step. */
    public static Node range(int length, int step) {
        return constant(Tensor.ofLongs(Type.of(DType.I32, length), i -> (long) i * step));
    }

    public Op op() {
        return op;
    }

    public Type type() {
        return type;
    }

    public DType element() {
        return type.element();
    }

    public Shape shape() {
        return type.shape();
    }

    public List<Node> sources() {
        return sources;
    }

    public Node source(int index) {
        return sources.get(index);
    }

    /** The node whose memory this one reads if it is a view, and otherwise itself. */
    public Node base() {
        return op instanceof Op.View ? source(0) : this;
    }

    public boolean isConstant() {
        return base().op instanceof Op.Constant;
    }

    /** The one scalar in all of this node's elements, if it is known to be such a constant. */
    public @Nullable Tensor uniform() {
        return base().op instanceof Op.Constant(Tensor value) && value.type().size() == 1
                ? value.reshape(Shape.SCALAR)
                : null;
    }

    /** A scalar constant of this node's element type. */
    public Node like(double value) {
        return ofDouble(element(), value);
    }

    /** Applies a function to this node and more operands, which broadcast together. */
    public Node apply(Fn fn, Node... others) {
        return apply(fn, fn.isComparison() ? DType.BOOL : fn == Fn.SELECT ? others[0].element() : element(), others);
    }

    private Node apply(Fn fn, DType result, Node... others) {
        Shape shape = Stream.of(others).map(Node::shape).reduce(shape(), Shape::broadcast);
        List<Node> operands = Stream.concat(Stream.of(this), Stream.of(others))
                .map(operand -> Views.broadcast(operand, shape))
                .toList();
        if (operands.stream()
                        .skip(fn == Fn.SELECT ? 1 : 0)
                        .map(Node::element)
                        .distinct()
                        .count()
                > 1) {
            throw new IllegalArgumentException(fn + " of mixed types: " + operands);
        }
        return of(new Op.Elementwise(fn), new Type(result, shape), operands);
    }

    public Node add(Node other) {
        return apply(Fn.ADD, other);
    }

    public Node sub(Node other) {
        return apply(Fn.SUB, other);
    }

    public Node mul(Node other) {
        return apply(Fn.MUL, other);
    }

    public Node mul(double factor) {
        return mul(like(factor));
    }

    public Node div(Node other) {
        return apply(Fn.DIV, other);
    }

    public Node fma(Node factor, Node addend) {
        return apply(Fn.FMA, factor, addend);
    }

    public Node neg() {
        return apply(Fn.NEG);
    }

    public Node abs() {
        return apply(Fn.ABS);
    }

    public Node lt(Node other) {
        return apply(Fn.LT, other);
    }

    public Node le(Node other) {
        return apply(Fn.LE, other);
    }

    public Node gt(Node other) {
        return other.lt(this);
    }

    public Node eq(Node other) {
        return apply(Fn.EQ, other);
    }

    public Node ne(Node other) {
        return apply(Fn.NE, other);
    }

    public Node and(Node other) {
        return apply(Fn.AND, other);
    }

    public Node or(Node other) {
        return apply(Fn.OR, other);
    }

    public Node not() {
        return apply(Fn.NOT);
    }

    public Node select(Node whereTrue, Node whereFalse) {
        return apply(Fn.SELECT, whereTrue, whereFalse);
    }

    /** The greater of the two. A constant bound is known not to be NaN, so a compare and a blend will do. */
    public Node atLeast(Node bound) {
        return bound.isOrderedConstant() ? lt(bound).select(bound, this) : apply(Fn.MAX, bound);
    }

    /** The lesser of the two. */
    public Node atMost(Node bound) {
        return bound.isOrderedConstant() ? gt(bound).select(bound, this) : apply(Fn.MIN, bound);
    }

    private boolean isOrderedConstant() {
        Tensor value = uniform();
        return value != null && element().isFloat() && !Double.isNaN(value.getDouble(0));
    }

    public Node cast(DType to) {
        return to == element() ? this : apply(Fn.CAST, to);
    }

    public Node bitcast(DType to) {
        return apply(Fn.BITCAST, to);
    }

    public Node reduce(Fn fn, int from, int to) {
        return from == to ? this : of(new Op.Reduce(fn, from, to), type.with(shape().splice(from, to)), List.of(this));
    }

    /** Whether any element of a bool tensor holds. */
    public Node any() {
        return type.isScalar()
                ? this
                : cast(DType.I32).reduce(Fn.MAX, 0, shape().rank()).gt(ofLong(DType.I32, 0));
    }

    public Node gather(Node indices) {
        return of(new Op.Gather(), type.with(indices.shape()), List.of(this, indices));
    }

    @Override
    public String toString() {
        return op + ": " + type;
    }
}
