package dev.millrace.lanes.cuda.code;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The statements of one kernel, as they are written. A variable {@code row} is in scope, and indices count within it. */
final class Body {
    final Set<Slot> read = new LinkedHashSet<>();
    final Set<Slot> written = new LinkedHashSet<>();

    private final Function<Node, @Nullable Slot> homes;
    private final StringBuilder text = new StringBuilder();
    private final Deque<Map<List<Object>, String>> scopes = new ArrayDeque<>();
    private int variables;

    Body(Function<Node, @Nullable Slot> homes) {
        this.homes = homes;
        scopes.push(new HashMap<>());
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    void line(String form, Object... parts) {
        text.append(form.formatted(parts).indent(2 * scopes.size()));
    }

    /** Writes a statement with a block, inside which values are known that are not known after it. */
    void block(String head, Runnable inside) {
        line("%s {", head);
        scopes.push(new HashMap<>(scopes.getFirst()));
        inside.run();
        scopes.pop();
        line("}");
    }

    String declare(String type, String value) {
        String name = "v" + variables++;
        line("%s %s = %s;", type, name, value);
        return name;
    }

    /** A variable that holds an element of a node, which is loaded if the node has been stored. */
    String value(Node node, String index) {
        Tensor uniform = node.uniform();
        List<Object> key = List.of(node, uniform != null || node.type().size() == 1 ? "" : index);
        String known = scopes.getFirst().get(key);
        if (known == null) {
            known = uniform != null
                    ? declare(Scalars.type(node.element()), Scalars.literal(uniform))
                    : obtain(node, index);
            scopes.getFirst().put(key, known);
        }
        return known;
    }

    private String obtain(Node node, String index) {
        String type = Scalars.type(node.element());
        Slot home = homes.apply(node);
        if (home != null) {
            read.add(home);
            return declare(type, node.element() == DType.F16 ? "from_half(" + home.at(index) + ")" : home.at(index));
        }
        return switch (node.op()) {
            case Op.View view ->
                value(node.source(0), Storage.isReshape(node) ? index : locate(view, node.shape(), index));
            case Op.Elementwise(Fn fn) ->
                declare(
                        type,
                        Scalars.apply(
                                fn,
                                node.sources().getLast().element(),
                                node.element(),
                                node.sources().stream()
                                        .map(source -> value(source, index))
                                        .toList()));
            case Op.Gather _ ->
                value(
                        node.source(0),
                        declare(
                                "i32",
                                "min(max(%s, 0), %s)"
                                        .formatted(
                                                value(node.source(1), index),
                                                node.source(0).type().size() - 1)));
            case Op.MatMul product -> multiply(node, product, index);
            default -> throw new IllegalStateException(node + " was not stored");
        };
    }

    private String locate(Op.View view, Shape shape, String index) {
        StringBuilder sum = new StringBuilder().append(view.offset());
        long[] dense = shape.strides();
        for (int axis = 0; axis < shape.rank(); axis++) {
            if (shape.dim(axis) > 1 && view.strides().get(axis) != 0) {
                sum.append(" + %s / %s %% %s * %s"
                        .formatted(
                                index,
                                dense[axis],
                                shape.dim(axis),
                                view.strides().get(axis)));
            }
        }
        return declare("i32", sum.toString());
    }

    private String multiply(Node node, Op.MatMul product, String index) {
        String line = declare("i32", index + " / " + product.n());
        String sum = declare(Scalars.type(node.element()), "0");
        block("for (i32 j = 0; j < %s; j++)".formatted(product.k()), () -> {
            String a = value(node.source(0), declare("i32", "%s * %s + j".formatted(line, product.k())));
            String b = value(
                    node.source(1),
                    declare(
                            "i32",
                            "(%s / %s * %s + j) * %s + %s %% %s"
                                    .formatted(line, product.m(), product.k(), product.n(), index, product.n())));
            line("%1$s = fma(%2$s, %3$s, %1$s);", sum, a, b);
        });
        return sum;
    }

    void store(Slot slot, String index, String value) {
        written.add(slot);
        line("%s = %s;", slot.at(index), slot.type().element() == DType.F16 ? "to_half(" + value + ")" : value);
    }

    int length() {
        return text.length();
    }

    /** Takes back the latest statements. Nothing more may be written then. */
    void truncate(int length) {
        text.setLength(length);
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
