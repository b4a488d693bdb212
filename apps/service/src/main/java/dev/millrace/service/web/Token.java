package dev.millrace.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.error.PipelineException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import reactor.netty.http.server.HttpServerRequest;

/**
 * The secret that callers must show. A browser cannot send a header for a page or its scripts, so those take a cookie.
 * Cookies also go to other ports of a host, so this one is a digest that opens nothing else.
 */
public final class Token {
    private static final int RANDOM_BYTES = 24;
    private static final String BEARER = "Bearer ";

    private final String secret;
    private final String cookieName;
    private final String cookieValue;

    public Token(String secret) {
        if (!secret.matches("[\\x21-\\x7e]{1,1024}")) {
            throw new PipelineException("a token is 1 to 1,024 printable ASCII characters, without spaces");
        }
        this.secret = secret;
        cookieName = "millrace-" + digest("name " + secret).substring(0, 8);
        cookieValue = digest("page " + secret);
    }

    public static String random() {
        byte[] bytes = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    public String secret() {
        return secret;
    }

    boolean admits(Route.Guard guard, HttpServerRequest request, List<String> queried) {
        return switch (guard) {
            case OPEN -> true;
            case TOKEN -> hasHeader(request);
            case PAGE ->
                hasHeader(request) || (queried.isEmpty() ? hasCookie(request) : same(secret, queried.getLast()));
        };
    }

    private boolean hasHeader(HttpServerRequest request) {
        String authorization = request.requestHeaders().get("Authorization", "");
        return authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && same(secret, authorization.substring(BEARER.length()).strip());
    }

    private boolean hasCookie(HttpServerRequest request) {
        return request.allCookies().values().stream()
                .flatMap(List::stream)
                .anyMatch(cookie -> same(cookieValue, cookie.value()));
    }

    String cookie() {
        return cookieName + "=" + cookieValue + "; HttpOnly; SameSite=Lax; Max-Age="
                + Duration.ofDays(365).toSeconds();
    }

    /** Takes the same time wherever they differ. */
    private static boolean same(String known, String given) {
        return MessageDigest.isEqual(given.getBytes(UTF_8), known.getBytes(UTF_8));
    }

    private static String digest(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
