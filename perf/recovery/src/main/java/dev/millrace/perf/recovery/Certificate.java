package dev.millrace.perf.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A self-signed certificate for loopback, and the PKCS12 store that holds its key. */
record Certificate(Path store, String pem) {
    static final String STORE_PASSWORD = "loopback";

    static Certificate create(Path store) throws IOException, InterruptedException {
        keytool(store, "-genkeypair", "-keyalg", "EC", "-dname", "CN=broker", "-ext", "san=ip:127.0.0.1");
        return new Certificate(store, keytool(store, "-exportcert", "-rfc"));
    }

    private static String keytool(Path store, String... arguments) throws IOException, InterruptedException {
        Path tool = Path.of(requireNonNull(System.getProperty("java.home")), "bin", "keytool");
        List<String> command = Stream.concat(
                        Stream.of(tool.toString(), "-keystore", store.toString(), "-storepass", STORE_PASSWORD),
                        Stream.of(arguments))
                .toList();
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("keytool failed: " + output);
        }
        return output;
    }
}
