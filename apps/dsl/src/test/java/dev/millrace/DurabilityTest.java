package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kill loses nothing that was written, so what a power cut would lose is judged from the order of the syncs. */
class DurabilityTest {
    @TempDir
    Path folder;

    /** The names of the files and directories that some work syncs, in order. */
    private List<String> syncsOf(Runnable work) throws IOException {
        Path events = folder.resolve("events.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold();
            recording.start();
            work.run();
            recording.dump(events);
        }
        return RecordingFile.readAllEvents(events).stream()
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .map(event -> Path.of(event.getString("path")).getFileName().toString())
                .map(name -> name.replaceAll("^\\.millrace-.*", "staged").replaceAll("-\\d+$", ""))
                .toList();
    }

    @Test
    void aCheckpointCountsOnlyOnceAllThatItNamesIsOnDisk() throws IOException {
        Path out = Files.createDirectory(folder.resolve("results")).resolve("out.csv");
        Pipeline pipeline = Engines.count(3).write(Sinks.file(out)).pipeline();
        Checkpoints atTheEnd = Checkpoints.in(folder.resolve("state")).every(Duration.ofHours(1));

        try (Millrace engine = Millrace.start()) {
            assertThat(syncsOf(() -> engine.run(pipeline, atTheEnd).await()))
                    .containsSubsequence("staged", "results", "manifest.new")
                    .containsSubsequence("local.part", "manifest.new", "checkpoint", "state", "results");
        }
    }
}
