package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.io.Input;
import dev.millrace.service.Service;
import dev.millrace.service.StateDirectory;
import dev.millrace.service.web.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** How the client commands reach a service. */
final class Client {
    static final String TOKEN = "MILLRACE_TOKEN";

    private static final Duration ANSWER_PATIENCE = Duration.ofMinutes(5);
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(10);

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The service; by default MILLRACE_URL, or else the one whose state is here.")
    @Nullable
    String url;

    @Option(
            names = "--state",
            paramLabel = "DIR",
            description = "The state directory of a service on this host, which has its address and token.")
    Path state = StateDirectory.DEFAULT;

    @Option(names = "--ca", paramLabel = "FILE", description = "A PEM certificate to trust in place of the system's.")
    @Nullable
    Path authority;

    private @Nullable HttpClient http;

    static Optional<String> environment(String variable) {
        return Optional.ofNullable(System.getenv(variable)).filter(value -> !value.isEmpty());
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    static String pipeline(String name) {
        return "/v1/pipelines/" + encode(name);
    }

    JsonNode call(String method, String path) {
        return call(method, path, new byte[0]);
    }

    JsonNode call(String method, String path, byte[] body) {
        return exchange(method, path, body, Json.MAPPER::readTree);
    }

    /** Throws the service's own message, unless it has done what was asked. */
    <T> T exchange(String method, String path, byte[] body, Input.Reading<InputStream, T> reading) {
        URI service = address();
        try {
            // The address has a path where a proxy stands before the service.
            HttpRequest request = HttpRequest.newBuilder(
                            service.resolve(requireNonNull(service.getRawPath()).replaceAll("/$", "") + path))
                    .header("Authorization", "Bearer " + token(service))
                    .timeout(ANSWER_PATIENCE)
                    .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                    .build();
            HttpResponse<InputStream> response = http().send(request, HttpResponse.BodyHandlers.ofInputStream());
            try (InputStream in = response.body()) {
                if (response.statusCode() < 300) {
                    return reading.from(in);
                }
                String error = printable(Json.MAPPER
                        .readTree(in)
                        .path("error")
                        .asString("the service answered " + response.statusCode()));
                throw response.statusCode() < 500 ? new PipelineException(error) : new RunException(error);
            }
        } catch (ConnectException problem) {
            throw new RunException(
                    "no service answers at " + service + "; start one with 'millrace serve', or give --url", problem);
        } catch (IOException | InterruptedException | JacksonException problem) {
            throw new RunException(
                    "cannot talk to the service at " + service + ": " + printable(Messages.reason(problem)), problem);
        } catch (IllegalArgumentException _) {
            throw new PipelineException("the token has characters that a header cannot carry");
        }
    }

    /** What others have written must not drive the terminal. */
    static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\\n]]", " ");
    }

    private URI address() {
        String text = Optional.ofNullable(url)
                .or(() -> environment("MILLRACE_URL"))
                .or(() -> stored(StateDirectory::address))
                .orElse("http://127.0.0.1:" + Service.DEFAULT_PORT);
        try {
            URI address = new URI(text.contains("://") ? text : "http://" + text).parseServerAuthority();
            if (address.getHost() != null && List.of("http", "https").contains(address.getScheme())) {
                return address;
            }
        } catch (URISyntaxException _) {
            // It is refused below.
        }
        throw new PipelineException(
                Messages.quote(text) + " is not an address such as http://127.0.0.1:" + Service.DEFAULT_PORT);
    }

    /** The stored token goes only to the service that stored it. */
    private String token(URI service) {
        return Optional.ofNullable(service.getQuery())
                .filter(query -> query.startsWith("token="))
                .map(query -> query.substring("token=".length()))
                .or(() -> environment(TOKEN))
                .or(() -> stored(StateDirectory::address)
                        .filter(own -> service.resolve("/").toString().equals(own + "/"))
                        .flatMap(_ -> stored(StateDirectory::token)))
                .orElseThrow(() -> new PipelineException(
                        "there is no token for " + service + "; start a service here with 'millrace serve', set "
                                + TOKEN + ", or give the address that the service printed as --url"));
    }

    private Optional<String> stored(Input.Reading<StateDirectory, Optional<String>> fact) {
        try {
            return fact.from(new StateDirectory(state));
        } catch (IOException problem) {
            throw new PipelineException(Messages.reason(problem), problem);
        }
    }

    private HttpClient http() {
        if (http == null) {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_PATIENCE);
            Optional.ofNullable(authority).map(Client::trusting).ifPresent(builder::sslContext);
            http = builder.build();
        }
        return http;
    }

    private static SSLContext trusting(Path certificates) {
        try (InputStream in = Files.newInputStream(certificates)) {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                trusted.setCertificateEntry("ca" + trusted.size(), certificate);
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException problem) {
            throw new PipelineException(
                    "cannot read the certificate " + certificates + ": " + Messages.reason(problem), problem);
        }
    }
}
