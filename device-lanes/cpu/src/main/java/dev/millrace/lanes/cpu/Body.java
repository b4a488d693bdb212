package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The values of a loop at one position in its domain. */
final class Body {
    private final Loop loop;
    private final Cursors cursors;
    private final Code code;
    private final int[] pointers;
    private final int innerLoop;
    private final Map<Node, Code.Value> values = new HashMap<>();

    Body(Loop loop, Cursors cursors, Code code, int[] pointers, int innerLoop) {
        this.loop = loop;
        this.cursors = cursors;
        this.code = code;
        this.pointers = pointers;
        this.innerLoop = innerLoop;
    }

    void define(Node node, Code.Value value) {
        values.put(node, value);
    }

    /** Computes the loop's nodes at several positions in step, so that the processor can overlap their chains. */
    static void compute(List<Body> positions) {
        for (Node node : positions.getFirst().loop.body) {
            for (Body body : positions) {
                if (!body.values.containsKey(node)) {
                    body.values.put(
                            node,
                            body.code.compute(
                                    node,
                                    node.sources().stream().map(body::value).toArray(Code.Value[]::new)));
                }
            }
        }
    }

    /** Hands each store its value. */
    void store(BiConsumer<Loop.Store, Code.Value> store) {
        loop.stores.forEach(each -> store.accept(each, value(each.value())));
    }

    Code.Value load(Access access) {
        return code.load(access.element(), cursors.address(pointers, access), cursors.stride(access, innerLoop));
    }

    void write(Loop.Store store, Code.Value value) {
        code.store(value, store.target().element(), cursors.address(pointers, store.target()));
    }

    private Code.Value value(Node node) {
        Access access = loop.loads.get(node);
        return values.computeIfAbsent(
                node, _ -> access == null ? code.constant(requireNonNull(node.uniform())) : load(access));
    }

    /** The statements of a loop, with its values numbered from zero. */
    static String listing(Loop loop, Cursors cursors) {
        Map<Node, String> names = new HashMap<>();
        Function<Node, String> name = node -> names.getOrDefault(node, literal(node));
        StringBuilder text = new StringBuilder();
        for (Node node :
                Stream.concat(loop.loads.keySet().stream(), loop.body.stream()).toList()) {
            Access access = loop.loads.get(node);
            String value = access != null
                    ? "load " + cursors.describe(access)
                    : node.op() instanceof Op.Elementwise(Fn fn)
                            ? lower(fn) + " "
                                    + node.sources().stream().map(name).collect(Collectors.joining(", "))
                            : "product";
            names.put(node, "v" + names.size());
            text.append("    ")
                    .append(name.apply(node))
                    .append(": ")
                    .append(node.element())
                    .append(" = ")
                    .append(value)
                    .append('\n');
        }
        for (Loop.Store store : loop.stores) {
            String verb = store.fold() == null ? "store" : "fold " + lower(store.fold());
            text.append("    ")
                    .append(verb)
                    .append(' ')
                    .append(name.apply(store.value()))
                    .append(" into ")
                    .append(cursors.describe(store.target()))
                    .append('\n');
        }
        return text.toString();
    }

    private static String literal(Node node) {
        return node.element() + "(" + node.uniform() + ")";
    }

    private static String lower(Fn fn) {
        return fn.name().toLowerCase(Locale.ROOT);
    }
}
