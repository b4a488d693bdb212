package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An expression over one row, as plain data. Build one with {@link #parse}, or from these methods and those of
 * {@code Expressions}. Operators are calls named by their symbols.
 */
public sealed interface Expr {
    /** A column, or else a constant of the pipeline. */
    record Name(String name) implements Expr {}

    /** A value in the text. A {@code weak} one adopts the type of the other operand. */
    record Literal(Tensor value, boolean weak) implements Expr {}

    record Call(String function, List<Expr> arguments, Map<String, Expr> keywords) implements Expr {
        public Call {
            arguments = List.copyOf(arguments);
            keywords = Collections.unmodifiableMap(new LinkedHashMap<>(keywords));
        }
    }

    /** Reads Python's syntax. */
    static Expr parse(String text) {
        return new Parser(text).parse();
    }

    static Expr call(String function, Expr... arguments) {
        return new Call(function, List.of(arguments), Map.of());
    }

    static Expr of(long value) {
        return new Literal(Tensor.ofLongs(Type.of(DType.I64), _ -> value), true);
    }

    static Expr of(double value) {
        return new Literal(Tensor.ofDoubles(Type.of(DType.F64), _ -> value), true);
    }

    static Expr of(boolean value) {
        return new Literal(Tensor.ofLongs(Type.of(DType.BOOL), _ -> value ? 1 : 0), true);
    }

    /** A string literal, which is never read as an expression. */
    static Expr of(String value) {
        return new Literal(Tensor.of(value), true);
    }

    static Expr of(Tensor value) {
        return new Literal(value, false);
    }

    static Expr list(int... values) {
        return call(
                Syntax.LIST,
                IntStream.of(values).mapToObj(value -> of((long) value)).toArray(Expr[]::new));
    }

    static Expr list(Expr... entries) {
        return call(Syntax.LIST, entries);
    }

    /** The names that this expression reads, from left to right. */
    default Set<String> names() {
        Set<String> names = new LinkedHashSet<>();
        Set<Expr> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Expr> stack = new ArrayDeque<>(List.of(this));
        while (!stack.isEmpty()) {
            Expr next = stack.pop();
            if (next instanceof Name name) {
                names.add(name.name());
            } else if (next instanceof Call call && seen.add(call)) {
                List.copyOf(call.keywords().values()).reversed().forEach(stack::push);
                call.arguments().reversed().forEach(stack::push);
            }
        }
        return names;
    }

    /** This call with a keyword argument, as in {@code std(x).with("ddof", 1)}. */
    default Expr with(String keyword, long value) {
        return with(keyword, of(value));
    }

    default Expr with(String keyword, Expr value) {
        if (!(this instanceof Call call)) {
            throw new PipelineException("only a call takes a keyword such as " + Messages.quote(keyword));
        }
        Map<String, Expr> keywords = new LinkedHashMap<>(call.keywords());
        keywords.put(keyword, value);
        return new Call(call.function(), call.arguments(), keywords);
    }

    /** This reduction or join along one axis. */
    default Expr axis(int axis) {
        return with("axis", axis);
    }

    /** {@code x[i, j, ...]}. */
    default Expr at(int... indices) {
        return call(
                Syntax.INDEX,
                Stream.concat(Stream.of(this), IntStream.of(indices).mapToObj(index -> of((long) index)))
                        .toArray(Expr[]::new));
    }

    /** {@code x[index]}, where the index is computed. */
    default Expr at(Expr index) {
        return call(Syntax.INDEX, this, index);
    }

    /** {@code x[from:to]}. */
    default Expr slice(int from, int to) {
        return call(Syntax.INDEX, this, call(Syntax.SLICE, of((long) from), of((long) to), call(Syntax.NONE)));
    }

    default Expr cast(DType type) {
        return call(type.toString(), this);
    }

    default Expr neg() {
        return call(Syntax.NEGATE, this);
    }

    default Expr not() {
        return call("not", this);
    }

    default Expr and(Expr other) {
        return call("and", this, other);
    }

    default Expr or(Expr other) {
        return call("or", this, other);
    }

    default Expr matmul(Expr other) {
        return call("@", this, other);
    }

    default Expr in(String... values) {
        return call(
                "in", this, call(Syntax.LIST, Stream.of(values).map(Expr::of).toArray(Expr[]::new)));
    }

    default Expr add(Expr other) {
        return call("+", this, other);
    }

    default Expr add(long other) {
        return add(of(other));
    }

    default Expr add(double other) {
        return add(of(other));
    }

    default Expr sub(Expr other) {
        return call("-", this, other);
    }

    default Expr sub(long other) {
        return sub(of(other));
    }

    default Expr sub(double other) {
        return sub(of(other));
    }

    default Expr mul(Expr other) {
        return call("*", this, other);
    }

    default Expr mul(long other) {
        return mul(of(other));
    }

    default Expr mul(double other) {
        return mul(of(other));
    }

    default Expr div(Expr other) {
        return call("/", this, other);
    }

    default Expr div(long other) {
        return div(of(other));
    }

    default Expr div(double other) {
        return div(of(other));
    }

    default Expr floorDiv(Expr other) {
        return call("//", this, other);
    }

    default Expr floorDiv(long other) {
        return floorDiv(of(other));
    }

    default Expr floorDiv(double other) {
        return floorDiv(of(other));
    }

    default Expr mod(Expr other) {
        return call("%", this, other);
    }

    default Expr mod(long other) {
        return mod(of(other));
    }

    default Expr mod(double other) {
        return mod(of(other));
    }

    default Expr pow(Expr other) {
        return call("**", this, other);
    }

    default Expr pow(long other) {
        return pow(of(other));
    }

    default Expr pow(double other) {
        return pow(of(other));
    }

    default Expr lt(Expr other) {
        return call("<", this, other);
    }

    default Expr lt(long other) {
        return lt(of(other));
    }

    default Expr lt(double other) {
        return lt(of(other));
    }

    default Expr le(Expr other) {
        return call("<=", this, other);
    }

    default Expr le(long other) {
        return le(of(other));
    }

    default Expr le(double other) {
        return le(of(other));
    }

    default Expr gt(Expr other) {
        return call(">", this, other);
    }

    default Expr gt(long other) {
        return gt(of(other));
    }

    default Expr gt(double other) {
        return gt(of(other));
    }

    default Expr ge(Expr other) {
        return call(">=", this, other);
    }

    default Expr ge(long other) {
        return ge(of(other));
    }

    default Expr ge(double other) {
        return ge(of(other));
    }

    default Expr eq(Expr other) {
        return call("==", this, other);
    }

    default Expr eq(long other) {
        return eq(of(other));
    }

    default Expr eq(double other) {
        return eq(of(other));
    }

    default Expr eq(String other) {
        return eq(of(other));
    }

    default Expr ne(Expr other) {
        return call("!=", this, other);
    }

    default Expr ne(long other) {
        return ne(of(other));
    }

    default Expr ne(double other) {
        return ne(of(other));
    }

    default Expr ne(String other) {
        return ne(of(other));
    }
}
