package dev.millrace.perf.flink;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDate;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.jspecify.annotations.Nullable;

/** Reads a part of the file in each subtask, with a parser written for just this file, which beats a general one. */
@SuppressWarnings("deprecation")
final class CsvLines extends RichParallelSourceFunction<Tuple2<String, Double>> {
    private static final long serialVersionUID = 1;
    private static final int ROWS_PER_WATERMARK = 4096;

    private final String path;
    private volatile boolean cancelled;

    CsvLines(String path) {
        this.path = path;
    }

    @Override
    public void run(SourceContext<Tuple2<String, Double>> out) throws IOException {
        Shared.FIRST_ROW_NS.compareAndSet(0, System.nanoTime());
        var task = getRuntimeContext().getTaskInfo();
        try (FileChannel file = FileChannel.open(Path.of(path))) {
            long position = file.size() * task.getIndexOfThisSubtask() / task.getNumberOfParallelSubtasks();
            long end = file.size() * (task.getIndexOfThisSubtask() + 1) / task.getNumberOfParallelSubtasks();
            BufferedReader lines = new BufferedReader(
                    Channels.newReader(file.position(position), StandardCharsets.ISO_8859_1), 1 << 16);
            // The first line is the header, or else the end of the last one of the part before.
            position += requireNonNull(lines.readLine()).length() + 1;
            Tuple2<String, Double> reused = new Tuple2<>();
            long rows = 0;
            for (String line = lines.readLine();
                    line != null && position <= end && !cancelled;
                    line = lines.readLine()) {
                int key = line.indexOf(',') + 1;
                int value = line.indexOf(',', key) + 1;
                long timeMs = time(line);
                reused.setFields(line.substring(key, value - 1), Double.parseDouble(line.substring(value)));
                out.collectWithTimestamp(reused, timeMs);
                if (++rows % ROWS_PER_WATERMARK == 0) {
                    out.emitWatermark(new Watermark(timeMs - 1));
                }
                position += line.length() + 1;
            }
        }
    }

    private static long time(String line) {
        long day = LocalDate.of(number(line, 0, 4), number(line, 5, 7), number(line, 8, 10))
                .toEpochDay();
        long second = ((day * 24 + number(line, 11, 13)) * 60 + number(line, 14, 16)) * 60 + number(line, 17, 19);
        return second * 1000 + (line.charAt(19) == '.' ? number(line, 20, 23) : 0);
    }

    private static int number(String line, int from, int to) {
        return Integer.parseInt(line, from, to, 10);
    }

    @Override
    public void cancel() {
        cancelled = true;
    }

    /** Writes a file for each subtask. */
    static final class Files extends RichSinkFunction<String> {
        private static final long serialVersionUID = 1;

        private final String folder;
        private transient @Nullable Writer file;

        Files(String folder) {
            this.folder = folder;
        }

        @Override
        public void open(OpenContext context) throws IOException {
            file = java.nio.file.Files.newBufferedWriter(
                    Path.of(folder, getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() + ".csv"));
        }

        @Override
        public void invoke(String line, Context context) throws IOException {
            requireNonNull(file).write(line);
        }

        @Override
        public void finish() throws IOException {
            requireNonNull(file).close();
        }
    }
}
