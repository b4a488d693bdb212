package dev.millrace.scheduler;

import static dev.millrace.scheduler.Spelling.json;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.graph.LinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.model.ModelStep;
import dev.millrace.engine.plan.Chain;
import dev.millrace.engine.plan.Copies;
import dev.millrace.engine.plan.Flowing;
import dev.millrace.engine.plan.Stage;
import dev.millrace.scheduler.StageAccount.Fact;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts one stage into words. */
final class StageWording {
    private final Stage stage;
    private final Flowing flow;
    private final String host;
    private final PlanAccount.Detail detail;
    private final Optional<Prediction> prediction;

    StageWording(Stage stage, Flowing flow, String host, PlanAccount.Detail detail) {
        this.stage = stage;
        this.flow = flow;
        this.host = host;
        this.detail = detail;
        prediction = Optional.ofNullable(stage.chain())
                .filter(_ -> detail != PlanAccount.Detail.SHAPE)
                .flatMap(this::predict);
    }

    StageAccount account() {
        Chain chain = stage.chain();
        return new StageAccount(
                stage.title(),
                stage.steps().getFirst().label().origin().toString(),
                stage.inputs().stream().map(Stage.Edge::from).toList(),
                stage.step() instanceof LinkStep end ? end.link() : "",
                place(),
                crossing()
                        + (flow.spills()
                                ? "; the inputs have a common origin, so rows that wait draw on the budget"
                                : ""),
                facts(),
                fields(),
                chain != null && !stage.isOffloaded(),
                detail == PlanAccount.Detail.KERNELS
                        ? stage.kernel().map(Kernel::listing).orElse("")
                        : "");
    }

    private String crossing() {
        if (stage.step() instanceof LinkStep.Inbound) {
            return ", over a link (" + Messages.count(MemoryPlan.rowBytes(stage.schema()), "byte") + " a row)";
        }
        return stage.copies().uploaded().isEmpty() ? ", without a copy" : "";
    }

    private List<Fact> facts() {
        List<Fact> facts = new ArrayList<>();
        BiConsumer<String, String> line = (heading, fact) -> facts.add(new Fact(heading, fact));
        line.accept("rows", stage.schema() + ", up to " + Messages.count(flow.batchRows(), "row") + " a batch");
        line.accept("runs on", place() + ": " + stage.reason());
        if (stage.cannotReplay()) {
            line.accept("recovery", "it " + Stage.NO_REPLAY);
        }
        models().forEach(runtime -> line.accept("model", runtime));
        Chain chain = stage.chain();
        if (chain != null) {
            line.accept(
                    "kernel",
                    Messages.count(stage.steps().size(), "step") + " fused; about "
                            + Messages.count(Cost.of(chain.program()).operations(), "operation") + " a row");
        }
        if (stage.isOffloaded()) {
            line.accept("copies", copies());
        }
        prediction.ifPresent(predicted -> line.accept("predicted", predicted.describe()));
        line.accept("memory", Units.formatSize(flow.memoryBytes()));
        return facts;
    }

    private List<Fact> fields() {
        List<Fact> fields = new ArrayList<>();
        BiConsumer<String, Object> field = (name, value) -> fields.add(new Fact(name, value.toString()));
        field.accept(
                "steps",
                json(stage.steps().stream().map(vertex -> vertex.label().name()).toList()));
        field.accept(
                "columns",
                visible(stage.schema().names()).stream()
                        .map(name -> json(name) + ":"
                                + json(stage.schema().type(name).toString()))
                        .collect(Collectors.joining(",", "{", "}")));
        if (!host.isEmpty()) {
            field.accept("host", json(host));
        }
        field.accept("lanes", json(lanes()));
        field.accept("reason", json(stage.reason()));
        field.accept("models", json(models()));
        if (stage.step() instanceof SourceStep) {
            field.accept("replays", !stage.cannotReplay());
        }
        field.accept("batch_rows", flow.batchRows());
        field.accept("memory_bytes", flow.memoryBytes());
        Chain chain = stage.chain();
        if (chain != null) {
            field.accept("operations_per_row", Cost.of(chain.program()).operations());
        }
        if (stage.last().isPortable()) {
            field.accept("uploads", json(visible(stage.copies().uploaded())));
            field.accept("downloads", json(visible(stage.copies().downloaded())));
        }
        prediction.ifPresent(predicted -> {
            field.accept("predicted_ns_per_row", predicted.computeNs());
            field.accept("predicted_copy_ns_per_row", predicted.copyNs());
        });
        return fields;
    }

    /** The time that one of a chain's units needs for a row, unless the device has been lost since. */
    private Optional<Prediction> predict(Chain chain) {
        return Site.of(stage).units().stream().findFirst().map(unit -> {
            Rates rates = Calibration.ratesOf(stage.device(), unit);
            return new Prediction(
                    rates.rowNs(Cost.of(chain.program()), flow.batchRows()),
                    rates.uploadNs() * uploadedBytes() + rates.downloadNs() * downloadedBytes());
        });
    }

    private record Prediction(double computeNs, double copyNs) {
        String describe() {
            return String.format(Locale.ROOT, "%.1f ns a row", computeNs)
                    + (copyNs > 0 ? String.format(Locale.ROOT, ", and %.1f for copies", copyNs) : "");
        }
    }

    private long uploadedBytes() {
        return Residency.bytes(
                stage.copies().uploaded(), stage.inputs().getFirst().schema());
    }

    private long downloadedBytes() {
        return Residency.bytes(stage.copies().downloaded(), stage.schema());
    }

    private String copies() {
        Copies copies = stage.copies();
        List<String> facts = new ArrayList<>();
        if (!copies.uploaded().isEmpty()) {
            facts.add("up " + columns(copies.uploaded()) + " (" + Messages.count(uploadedBytes(), "byte")
                    + " a row), which it reads");
        }
        if (!copies.downloaded().isEmpty()) {
            facts.add("down " + columns(copies.downloaded()) + " (" + Messages.count(downloadedBytes(), "byte")
                    + " a row), which later steps need elsewhere");
        }
        if (stage.chain() != null && stage.chain().dropsRows()) {
            facts.add("down a byte a row, which says whether it is kept or bad");
        }
        if (!copies.resident().isEmpty()) {
            facts.add("left on the device: " + columns(copies.resident()));
        }
        return facts.isEmpty() ? "none" : String.join("; ", facts);
    }

    private static List<String> visible(Collection<String> names) {
        return names.stream().filter(name -> !name.startsWith(Schema.HIDDEN)).toList();
    }

    private static String columns(Set<String> names) {
        List<String> shown = new ArrayList<>(visible(names));
        if (shown.size() < names.size()) {
            shown.add(Messages.count(names.size() - shown.size(), "internal column"));
        }
        return Messages.list(shown);
    }

    private List<String> models() {
        return stage.steps().stream()
                .flatMap(vertex ->
                        vertex.step() instanceof ModelStep model ? Stream.of(model.runtime()) : Stream.empty())
                .distinct()
                .toList();
    }

    private List<String> lanes() {
        return Unit.namesOf(stage.lanes()).stream()
                .map(lane -> host.isEmpty() ? lane : host + "/" + lane)
                .toList();
    }

    private String place() {
        if (stage.step() instanceof LinkStep) {
            return "the links of " + host;
        }
        return stage.lanes().isEmpty()
                ? "a thread of its own" + (host.isEmpty() ? "" : " in the " + host)
                : Messages.list(lanes());
    }
}
