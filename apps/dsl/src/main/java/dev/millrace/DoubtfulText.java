package dev.millrace;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.graph.Fusion;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Follows the columns that a source took for text, though they look like numbers or dates. They may be keys and be
 * written, but to order them would silently put 10 before 9.
 */
final class DoubtfulText {
    private record Doubt(String column, String example) {}

    /** By column, for each vertex that has passed. */
    private final List<Map<String, Doubt>> doubts = new ArrayList<>();

    /** Checks the vertices that are new since the last call. A finished pipeline may be run from several threads. */
    synchronized void refuseOrdering(List<Vertex> vertices) {
        for (Vertex vertex : vertices.subList(doubts.size(), vertices.size())) {
            Map<String, Doubt> columns = new HashMap<>();
            vertex.inputs().reversed().forEach(input -> columns.putAll(doubts.get(input)));
            vertex.step().doubtfulText().forEach((column, example) -> columns.put(column, new Doubt(column, example)));
            vertex.step().lineage().forEach((made, from) -> {
                Doubt doubt = doubts.get(vertex.inputs().getLast()).get(from);
                if (doubt != null && isText(vertex.schema(), made)) {
                    columns.put(made, doubt);
                }
            });
            if (vertex.step() instanceof RowStep step && !columns.isEmpty()) {
                Schema input = vertices.get(vertex.inputs().getFirst()).schema();
                doubts.add(through(vertex, Fusion.of(input, List.of(step)), input, columns));
            } else {
                columns.keySet().retainAll(vertex.schema().names());
                doubts.add(columns);
            }
        }
    }

    private static boolean isText(Schema schema, String column) {
        return schema.has(column) && schema.type(column).element() == DType.STRING;
    }

    private static Map<String, Doubt> through(Vertex vertex, Fusion step, Schema input, Map<String, Doubt> columns) {
        List<String> names = vertex.schema().names();
        Program program = Program.of(Stream.concat(names.stream().map(step::column), step.passes().stream())
                .toList());
        Map<Node, Doubt> doubtful = new HashMap<>();
        for (Node node : program.nodes()) {
            Optional<Doubt> doubt = node.op() instanceof Op.Input(int position)
                    ? Optional.ofNullable(columns.get(input.name(position)))
                    : node.sources().stream()
                            .filter(doubtful::containsKey)
                            .findFirst()
                            .map(doubtful::get);
            if (doubt.isPresent() && node.op() instanceof Op.Elementwise(Fn fn) && (fn == Fn.LT || fn == Fn.LE)) {
                throw vertex.label().mistake(describe(doubt.get()));
            }
            doubt.filter(_ -> node.element() == DType.STRING).ifPresent(found -> doubtful.put(node, found));
        }
        Map<String, Doubt> made = new HashMap<>();
        for (int column = 0; column < names.size(); column++) {
            Doubt doubt = doubtful.get(program.outputs().get(column));
            if (doubt != null) {
                made.put(names.get(column), doubt);
            }
        }
        return made;
    }

    private static String describe(Doubt doubt) {
        return "it is ambiguous how to order " + Messages.quote(doubt.column()) + ", which has cells such as "
                + Messages.quote(doubt.example()) + " but was read as text. Give its type in the source's schema: "
                + "f64 or timestamp(PATTERN), and any cell at fault will be named, or string to go letter by letter";
    }
}
