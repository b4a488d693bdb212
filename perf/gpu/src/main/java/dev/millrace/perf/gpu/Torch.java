package dev.millrace.perf.gpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.millrace.perf.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** {@code cuda-spectrum} in a Python process, which gets the same data through files. */
final class Torch implements Workload {
    private final Classifier classifier = new Classifier();
    private final Path folder = Files.createTempDirectory("millrace-torch");
    private final Process python;

    Torch(String system, int batchRows) throws IOException {
        write("input", classifier.data.input);
        for (int i = 0; i < classifier.weights.size(); i++) {
            write("w" + i, classifier.weights.get(i));
        }
        Path script = folder.resolve("spectrum.py");
        try (InputStream text = requireNonNull(Torch.class.getResourceAsStream("spectrum.py"))) {
            Files.copy(text, script);
        }
        python = new ProcessBuilder(Stream.concat(
                                Stream.of("python3", script, folder, GpuContender.DEVICE, system, batchRows),
                                Classifier.WIDTHS.stream())
                        .map(String::valueOf)
                        .toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        // Python's start and the first compilation would otherwise use up the warm-up, and leave rounds of one pass.
        run(1);
    }

    private void write(String name, float[] values) throws IOException {
        Files.write(folder.resolve(name), MemorySegment.ofArray(values).toArray(JAVA_BYTE));
    }

    @Override
    public long run(int passes) throws IOException {
        python.outputWriter().append(passes + "\n").flush();
        if (!"done".equals(python.inputReader().readLine())) {
            throw new IOException("PyTorch ended early");
        }
        return (long) passes * classifier.data.rows;
    }

    @Override
    public void verify() {
        try {
            classifier.verify(MemorySegment.ofArray(Files.readAllBytes(folder.resolve("results")))
                    .toArray(JAVA_FLOAT_UNALIGNED));
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    @Override
    public void close() throws IOException, InterruptedException {
        python.outputWriter().close();
        python.waitFor();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.toList().reversed()) {
                Files.delete(file);
            }
        }
    }
}
