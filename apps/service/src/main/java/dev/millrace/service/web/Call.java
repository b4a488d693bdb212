package dev.millrace.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.data.Options;
import io.netty.buffer.ByteBufUtil;
import java.io.ByteArrayOutputStream;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;

/** A request, as a handler sees it. */
public final class Call {
    private static final Duration BODY_PATIENCE = Duration.ofSeconds(60);

    private final HttpServerRequest request;
    private final Map<String, List<String>> query;
    private final String name;

    Call(HttpServerRequest request, Map<String, List<String>> query, String name) {
        this.request = request;
        this.query = query;
        this.name = name;
    }

    /** The variable part of the path, decoded. */
    public String name() {
        try {
            return URLDecoder.decode(name, UTF_8);
        } catch (IllegalArgumentException _) {
            throw Refusal.invalid("the path is not properly percent-encoded");
        }
    }

    /** The query, which may have no other keys than these. Of a key that is repeated, the last value counts. */
    public Options query(String... keys) {
        Options options = Options.of(query.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().getLast())));
        options.allow(keys);
        return options;
    }

    public List<String> all(String key) {
        return query.getOrDefault(key, List.of());
    }

    /** The value, or empty text. */
    public String header(String header) {
        return request.requestHeaders().get(header, "");
    }

    /** The size of the body at most, as far as the headers tell. */
    public int bodyBytes(int mostBytes) {
        long stated = header("Content-Length").isEmpty() ? mostBytes : Long.parseLong(header("Content-Length"));
        if (stated > mostBytes) {
            throw tooLarge(mostBytes);
        }
        return (int) stated;
    }

    /** Nothing is read from the connection until this is called. */
    public byte[] body(int mostBytes) {
        bodyBytes(mostBytes);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        request.receive()
                .doOnNext(chunk -> {
                    if (body.size() + chunk.readableBytes() > mostBytes) {
                        throw tooLarge(mostBytes);
                    }
                    body.writeBytes(ByteBufUtil.getBytes(chunk));
                })
                .then()
                .onErrorMap(problem -> !(problem instanceof Refusal), _ -> Refusal.invalid("the body was cut short"))
                .timeout(
                        BODY_PATIENCE,
                        Mono.error(() ->
                                Refusal.timedOut("the body must arrive within " + BODY_PATIENCE.toSeconds() + " s")))
                .block();
        return body.toByteArray();
    }

    private static Refusal tooLarge(int mostBytes) {
        return Refusal.tooLarge("this request's body", mostBytes);
    }
}
