package dev.millrace.scheduler;

import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.plan.Chain;
import dev.millrace.engine.plan.Flowing;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Stage;
import dev.millrace.engine.runtime.Summary;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A plan in words, as data, or as a drawing; with the measurements of a run, if there was one. */
public final class Explanation {
    private final Plan plan;
    private final @Nullable Summary measured;

    public Explanation(Plan plan, @Nullable Summary measured) {
        this.plan = plan;
        this.measured = measured;
    }

    /** The most off-heap memory that batches and kernels can take at once. */
    public long memoryBound() {
        return plan.memoryBound();
    }

    /** The generated code of each chain. */
    public String kernels() {
        return eachStage(
                (index, stage) -> Optional.ofNullable(stage.chain())
                        .map(chain -> "kernel of " + (index + 1) + ". " + stage.title() + "\n"
                                + chain.kernel().listing())
                        .orElse(""),
                "");
    }

    @Override
    public String toString() {
        return "pipeline " + plan.name() + "\n" + eachStage(this::describe, "")
                + "memory bound " + Units.formatSize(plan.memoryBound()) + " of a budget of "
                + Units.formatSize(plan.settings().memoryBytes())
                + "; state that grows with the data draws on the rest\n"
                + (measured == null
                        ? ""
                        : String.format(
                                Locale.ROOT,
                                "measured %.3f s in all, and %s of memory at the peak%n",
                                measured.elapsed().toNanos() / 1e9,
                                Units.formatSize(measured.peakMemoryBytes())))
                + plan.notices().stream()
                        .map(notice -> "note: " + notice + "\n")
                        .collect(Collectors.joining());
    }

    private String describe(int index, Stage stage) {
        Flowing flow = plan.flows().get(index);
        Chain chain = stage.chain();
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "%3d. %s  (%s)%n",
                index + 1,
                stage.title(),
                stage.steps().getFirst().label().origin()));
        BiConsumer<String, Object> line =
                (heading, fact) -> text.append(String.format(Locale.ROOT, "       %-9s%s%n", heading, fact));
        if (!stage.inputs().isEmpty()) {
            line.accept(
                    "reads",
                    inputs(stage) + ", without a copy"
                            + (flow.spills()
                                    ? "; the inputs have a common origin, so rows that wait draw on the budget"
                                    : ""));
        }
        line.accept("rows", stage.schema() + ", up to " + Messages.count(flow.batchRows(), "row") + " a batch");
        line.accept("runs on", place(stage) + ": " + stage.reason());
        if (chain != null) {
            line.accept(
                    "kernel",
                    Messages.count(stage.steps().size(), "step") + " fused; about "
                            + Messages.count(Cost.operations(chain.program()), "operation") + " a row");
        }
        line.accept("memory", Units.formatSize(flow.memoryBytes()));
        if (measured != null) {
            Summary.StageFigures figures = measured.stages().get(index);
            line.accept(
                    "measured",
                    String.format(
                            Locale.ROOT,
                            "%,d rows in, %,d out; busy %.1f ms, %.1f ns a row%s",
                            figures.rowsIn(),
                            figures.rowsOut(),
                            figures.busy().toNanos() / 1e6,
                            figures.busy().toNanos() / (double) Math.max(1, figures.rowsIn()),
                            chain == null
                                    ? ""
                                    : String.format(
                                            Locale.ROOT,
                                            "; vector kernels did %.0f%% of the work",
                                            100 * figures.vectorShare())));
        }
        return text.toString();
    }

    public String toJson() {
        return "{\"name\":" + json(plan.name()) + ",\"memory_bound_bytes\":" + plan.memoryBound()
                + ",\"memory_budget_bytes\":" + plan.settings().memoryBytes() + ",\"notes\":" + json(plan.notices())
                + ",\"stages\":[\n" + eachStage(this::toJson, ",\n") + "\n]}\n";
    }

    private String toJson(int index, Stage stage) {
        Flowing flow = plan.flows().get(index);
        StringJoiner fields = new StringJoiner(",", "{", "}");
        BiConsumer<String, Object> field = (name, value) -> fields.add(json(name) + ":" + value);
        field.accept("stage", index + 1);
        field.accept(
                "steps",
                json(stage.steps().stream().map(vertex -> vertex.label().name()).toList()));
        field.accept(
                "reads", stage.inputs().stream().map(edge -> edge.from() + 1).toList());
        field.accept(
                "columns",
                stage.schema().names().stream()
                        .map(name -> json(name) + ":"
                                + json(stage.schema().type(name).toString()))
                        .collect(Collectors.joining(",", "{", "}")));
        field.accept("lanes", json(stage.lanes()));
        field.accept("reason", json(stage.reason()));
        field.accept("batch_rows", flow.batchRows());
        field.accept("memory_bytes", flow.memoryBytes());
        Optional.ofNullable(stage.chain())
                .ifPresent(chain -> field.accept("operations_per_row", Cost.operations(chain.program())));
        if (measured != null) {
            Summary.StageFigures figures = measured.stages().get(index);
            field.accept("rows_in", figures.rowsIn());
            field.accept("rows_out", figures.rowsOut());
            field.accept("busy_ns", figures.busy().toNanos());
            field.accept("vector_share", figures.vectorShare());
        }
        return fields.toString();
    }

    public String toDot() {
        UnaryOperator<String> plain = text -> escape(text, c -> "&#" + c + ";");
        return "digraph {\n  node [shape=box];\n"
                + eachStage(
                        (index, stage) -> "  s" + index + " [label=\"" + plain.apply(stage.title()) + "\\n"
                                + plain.apply(place(stage)) + "\"];\n" + edges(index, " -> ", ";"),
                        "")
                + "}\n";
    }

    public String toMermaid() {
        UnaryOperator<String> plain = text -> escape(text, c -> "#" + c + ";");
        return "flowchart TD\n"
                + eachStage(
                        (index, stage) -> "  s" + index + "[\"" + plain.apply(stage.title()) + "<br>"
                                + plain.apply(place(stage)) + "\"]\n" + edges(index, " --> ", ""),
                        "");
    }

    private String edges(int index, String arrow, String end) {
        return plan.stages().get(index).inputs().stream()
                .map(edge -> "  s" + edge.from() + arrow + "s" + index + end + "\n")
                .collect(Collectors.joining());
    }

    private String eachStage(BiFunction<Integer, Stage, String> render, String separator) {
        return IntStream.range(0, plan.stages().size())
                .mapToObj(index -> render.apply(index, plan.stages().get(index)))
                .collect(Collectors.joining(separator));
    }

    private static String inputs(Stage stage) {
        return Messages.list(stage.inputs().stream()
                .map(edge -> "stage " + (edge.from() + 1))
                .toList());
    }

    private static String place(Stage stage) {
        return stage.lanes().isEmpty() ? "a thread of its own" : Messages.list(stage.lanes());
    }

    private static String json(List<?> items) {
        return items.stream().map(item -> json(String.valueOf(item))).collect(Collectors.joining(",", "[", "]"));
    }

    private static String json(String text) {
        return '"' + escape(text, c -> String.format(Locale.ROOT, "\\u%04x", c)) + '"';
    }

    /** Spells out every character that has a meaning in one of the formats, so that names stay text. */
    private static String escape(String text, IntFunction<String> spell) {
        return text.chars()
                .mapToObj(c -> c < ' ' || "\"\\<>&#`".indexOf(c) >= 0 ? spell.apply(c) : String.valueOf((char) c))
                .collect(Collectors.joining());
    }
}
