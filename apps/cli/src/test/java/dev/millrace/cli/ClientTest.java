package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientTest {
    @ParameterizedTest
    @CsvSource({"'', ''", "/, ''", "/teams/mill%20race, /teams/mill%20race", "/proxied/, /proxied"})
    void keepsThePathOfAProxyAndSendsTheTokenOnlyAsAHeader(String given, String kept) throws IOException {
        HttpServer echo = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        echo.createContext("/", exchange -> {
            byte[] answer = "[\"%s\", \"%s\"]"
                    .formatted(
                            exchange.getRequestURI(),
                            exchange.getRequestHeaders().getFirst("Authorization"))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        echo.start();
        try {
            Client client = new Client();
            client.url = "http://127.0.0.1:" + echo.getAddress().getPort() + given + "?token=abc";

            assertThat(client.call("GET", Client.pipeline("a")).valueStream().map(part -> part.asString()))
                    .containsExactly(kept + "/v1/pipelines/a", "Bearer abc");
        } finally {
            echo.stop(0);
        }
    }
}
