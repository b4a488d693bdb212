package dev.millrace.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.error.Messages;
import dev.millrace.service.watch.Monitor;
import dev.millrace.service.watch.Views;
import dev.millrace.service.web.Call;
import dev.millrace.service.web.Refusal;
import dev.millrace.service.web.Reply;
import dev.millrace.service.web.Route;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** The routes that change nothing, which the service and the page for a single run have in common. */
final class WatchApi implements AutoCloseable {
    static final String PIPELINE = "/v1/pipelines/{name}";

    private static final int TAP_ROWS_PER_SECOND = 100;

    private record Listing(List<Views.Status> pipelines, boolean readOnly) {}

    private final Supplier<List<Monitor>> monitors;
    private final PrometheusMeterRegistry registry;
    private final Disposable sampler;

    WatchApi(Supplier<List<Monitor>> monitors, PrometheusMeterRegistry registry) {
        this.monitors = monitors;
        this.registry = registry;
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
        new FileDescriptorMetrics().bindTo(registry);
        new ProcessorMetrics().bindTo(registry);
        sampler = Flux.interval(Duration.ofSeconds(1))
                .subscribe(_ -> monitors.get().forEach(Monitor::sample));
    }

    List<Route> routes(BooleanSupplier ready, boolean readOnly) {
        return List.of(
                new Route("GET", "/healthz", Route.Guard.OPEN, _ -> Reply.json(Map.of("status", "alive"))),
                new Route(
                        "GET",
                        "/readyz",
                        Route.Guard.OPEN,
                        _ -> ready.getAsBoolean()
                                ? Reply.json(Map.of("status", "ready"))
                                : Reply.error(503, "the service is restoring its pipelines, or stopping")),
                new Route(
                        "GET",
                        "/metrics",
                        _ -> Reply.bytes(
                                "text/plain; version=0.0.4; charset=utf-8",
                                registry.scrape().getBytes(UTF_8))),
                new Route("GET", "/v1/openapi.json", _ -> openApi()),
                new Route(
                        "GET",
                        "/v1/pipelines",
                        _ -> Reply.json(new Listing(
                                monitors.get().stream().map(Monitor::status).toList(), readOnly))),
                new Route("GET", PIPELINE, call -> Reply.json(find(call).detail())),
                new Route(
                        "GET",
                        PIPELINE + "/history",
                        call -> Reply.json(find(call).history())),
                new Route("GET", PIPELINE + "/tap", this::tap));
    }

    private Reply tap(Call call) {
        Options query = call.query("step", "rows");
        return Reply.events(find(call)
                .tap(query.text("step", ""), query.has("rows") ? query.integer("rows") : TAP_ROWS_PER_SECOND));
    }

    private static Reply openApi() throws IOException {
        try (InputStream yaml = requireNonNull(WatchApi.class.getResourceAsStream("openapi.yaml"))) {
            return Reply.json(new Load(LoadSettings.builder()
                            .setMaxAliasesForCollections(Integer.MAX_VALUE)
                            .build())
                    .loadFromInputStream(yaml));
        }
    }

    private Monitor find(Call call) {
        List<Monitor> known = monitors.get();
        return known.stream()
                .filter(monitor -> monitor.name().equals(call.name()))
                .findFirst()
                .orElseThrow(() -> unknown(call.name(), known));
    }

    static Refusal unknown(String name, List<Monitor> known) {
        return Refusal.notFound(Messages.reason(Messages.unknown(
                "pipeline", name, known.stream().map(Monitor::name).toList())));
    }

    @Override
    public void close() {
        sampler.dispose();
    }
}
