package dev.millrace.engine.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.Supplier;

/** Text that is slow to make, kept between processes. Where it cannot be kept, it is made each time. */
public final class DiskCache {
    private DiskCache() {}

    /** The text for a key, which must spell out all that the text depends on. */
    public static String get(String kind, String key, Supplier<String> make) {
        Path file = home().resolve(kind).resolve(digest(key));
        try {
            return Files.readString(file);
        } catch (IOException _) {
            String text = make.get();
            store(file, text);
            return text;
        }
    }

    private static Path home() {
        String chosen = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        return Path.of(chosen.isEmpty() ? System.getProperty("user.home") + "/.cache" : chosen, "millrace");
    }

    /** Renames it into place, once it is on the disk, so that nobody ever reads half of it. */
    private static void store(Path file, String text) {
        try {
            Path draft = Files.createTempFile(Files.createDirectories(requireNonNull(file.getParent())), "draft", "");
            Files.move(Files.writeString(draft, text, StandardOpenOption.DSYNC), file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException _) {
            // A read-only home costs time and nothing else.
        }
    }

    private static String digest(String key) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
