package dev.millrace.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.resources.LoopResources;

/** Serves routes and the dashboard. The event loop only checks the token, and each handler gets a thread. */
public final class Server implements AutoCloseable {
    private static final int MOST_REQUESTS = 1024;
    private static final Duration IDLE_CONNECTION = Duration.ofMinutes(2);
    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'";
    private static final System.Logger LOG = System.getLogger(Server.class.getName());

    private final Listener listener;
    private final Token token;
    private final List<Route> routes;
    private final ThreadPoolExecutor handlers = new ThreadPoolExecutor(
            0,
            MOST_REQUESTS,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Thread.ofPlatform().daemon().name("millrace-request").factory());
    private final LoopResources loops = LoopResources.create("millrace-http", 2, true);
    private final DisposableServer bound;

    /** Listens, or throws a {@link PipelineException}. */
    public Server(Listener listener, Token token, List<Route> api) {
        this.listener = listener;
        this.token = token;
        routes = Stream.concat(api.stream(), Page.routes(token).stream()).toList();
        Listener.Tls tls = listener.tls();
        HttpServer plain = HttpServer.create()
                .bindAddress(() -> new InetSocketAddress(listener.host(), listener.port()))
                .runOn(loops)
                .idleTimeout(IDLE_CONNECTION)
                .handle(this::handle);
        HttpServer server = tls == null ? plain : plain.secure(spec -> spec.sslContext(tls.context()));
        try {
            bound = server.bindNow();
        } catch (ChannelBindException problem) {
            loops.dispose();
            throw new PipelineException(
                    "cannot listen on " + listener.host() + " port " + listener.port()
                            + ": the port is taken, or the address is not this host's",
                    problem);
        }
    }

    /** Without the token. */
    public URI address() {
        boolean everywhere = boundTo().isAnyLocalAddress();
        String host = everywhere ? "localhost" : listener.host();
        return URI.create(
                (listener.tls() == null ? "http://" : "https://") + NetUtil.toSocketAddressString(host, bound.port()));
    }

    /** The address of the dashboard, with the token. */
    public URI link() {
        return address().resolve("/?token=" + URLEncoder.encode(token.secret(), UTF_8));
    }

    public boolean isExposedInTheClear() {
        return listener.tls() == null && !boundTo().isLoopbackAddress();
    }

    private InetAddress boundTo() {
        return requireNonNull(((InetSocketAddress) bound.address()).getAddress());
    }

    private Publisher<Void> handle(HttpServerRequest request, HttpServerResponse response) {
        response.header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "no-referrer")
                .header("Cache-Control", "no-store");
        return Mono.defer(() -> route(request))
                .onErrorResume(failure -> Mono.just(explain(failure)))
                .flatMapMany(reply -> reply.send(response));
    }

    private Mono<Reply> route(HttpServerRequest request) {
        QueryStringDecoder address = new QueryStringDecoder(request.uri());
        Map<String, List<String>> query = parameters(address);
        String path = address.rawPath();
        List<Route> fitting =
                routes.stream().filter(route -> route.match(path).isPresent()).toList();
        Route.Guard guard =
                fitting.isEmpty() ? Route.Guard.TOKEN : fitting.getFirst().guard();
        if (!token.admits(guard, request, query.getOrDefault("token", List.of()))) {
            Mono<Reply> refusal = path.equals("/")
                    ? answer(Page::login)
                    : Mono.just(Reply.error(
                            401, "the token is missing or wrong; send it as 'Authorization: Bearer TOKEN'"));
            return refusal.map(reply -> reply.header("WWW-Authenticate", "Bearer"));
        }
        if (fitting.isEmpty()) {
            throw Refusal.notFound("there is nothing at " + Messages.quote(path) + "; see /v1/openapi.json");
        }
        for (Route route : fitting) {
            // Some load balancers check health with HEAD.
            if (route.method().equals(request.method().name())
                    || (guard == Route.Guard.OPEN && request.method().equals(HttpMethod.HEAD))) {
                Callable<Reply> handler = () -> route.handler()
                        .answer(new Call(request, query, route.match(path).orElseThrow()));
                // A health check must be answered even when a flood has taken every handler.
                return guard == Route.Guard.OPEN ? Mono.fromCallable(handler) : answer(handler);
            }
        }
        String allowed = fitting.stream().map(Route::method).collect(Collectors.joining(", "));
        return Mono.just(Reply.error(405, "this path takes " + allowed).header("Allow", allowed));
    }

    private static Map<String, List<String>> parameters(QueryStringDecoder address) {
        try {
            return address.parameters();
        } catch (IllegalArgumentException _) {
            throw Refusal.invalid("the query is not properly percent-encoded");
        }
    }

    /** A handler runs to its end even if the caller has gone, as a change must not be left half made. */
    private Mono<Reply> answer(Callable<Reply> handler) {
        return Mono.create(answer -> handlers.execute(() -> {
            try {
                answer.success(handler.call());
            } catch (Exception | Error failure) {
                answer.success(explain(failure));
            }
        }));
    }

    private static Reply explain(Throwable failure) {
        String reason = Messages.reason(failure);
        return switch (failure) {
            case Refusal refusal -> Reply.error(refusal.status(), String.valueOf(refusal.getMessage()));
            case PipelineException _ -> Reply.error(400, reason);
            case RejectedExecutionException _, InterruptedException _ ->
                Reply.error(
                        503,
                        "the service is stopping, or has " + Messages.count(MOST_REQUESTS, "request") + " in hand");
            case OutOfMemoryError _ -> Reply.error(503, "the service has too little heap for this request");
            case IOException _, UncheckedIOException _, RunException _ -> Reply.error(500, reason);
            default -> {
                LOG.log(System.Logger.Level.ERROR, "a request failed", failure);
                yield Reply.error(500, "an internal error, which the service has logged");
            }
        };
    }

    @Override
    public void close() {
        bound.disposeNow();
        handlers.shutdown();
        loops.disposeLater(Duration.ZERO, Duration.ofSeconds(2)).block();
    }
}
