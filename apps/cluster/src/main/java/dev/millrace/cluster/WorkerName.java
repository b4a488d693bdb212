package dev.millrace.cluster;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A worker's name from lease to lease. One that was given is kept, and one that was found only while it is free. */
final class WorkerName {
    /** Tries to take a name in the cluster. */
    interface Registry {
        boolean claim(String name) throws IOException, InterruptedException;
    }

    private static final Pattern SYNTAX = Pattern.compile("[\\w.-]{1,64}");
    private static final Duration RETRY = Duration.ofMillis(500);

    private final boolean isGiven;
    private @Nullable String name;

    /** With null, it is the first of {@code w1}, {@code w2}, ... that is free. */
    WorkerName(@Nullable String given) {
        if (given != null && (!SYNTAX.matcher(given).matches() || given.equals(Client.NAME))) {
            throw new PipelineException("a worker's name has 1 to 64 letters, digits, '_', '.' or '-', and is not '"
                    + Client.NAME + "', so it cannot be " + Messages.quote(given));
        }
        isGiven = given != null;
        name = given;
    }

    /** Waits a while for the name that it has, which an earlier self holds until its lease lapses. */
    String claim(Registry registry, Duration patience) throws IOException, InterruptedException {
        if (name != null) {
            if (claimWithin(patience, registry, name)) {
                return name;
            }
            if (isGiven) {
                throw new PipelineException("the cluster already has a worker named " + Messages.quote(name));
            }
        }
        int number = 1;
        while (!registry.claim("w" + number)) {
            number++;
        }
        name = "w" + number;
        return name;
    }

    private static boolean claimWithin(Duration patience, Registry registry, String wanted)
            throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(patience);
        while (!registry.claim(wanted)) {
            if (!Instant.now().isBefore(deadline)) {
                return false;
            }
            Thread.sleep(RETRY);
        }
        return true;
    }
}
