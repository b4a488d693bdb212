package dev.millrace.perf.sweep;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The job that goes through every interface, by hand: a smoothed value for each key, kept where the row is well above it. */
final class Smoothing {
    private final Map<String, double[]> means = new HashMap<>();

    boolean keeps(String key, double value) {
        double[] usual = means.get(key);
        if (usual == null) {
            usual = new double[] {value};
            means.put(key, usual);
        } else {
            usual[0] = 0.9 * usual[0] + 0.1 * value;
        }
        return value > 1.5 * usual[0];
    }

    /** Reads a CSV file of keys and values. */
    static void run(Path input, Path output) throws IOException {
        Smoothing job = new Smoothing();
        try (BufferedReader in = Files.newBufferedReader(input);
                BufferedWriter out = Files.newBufferedWriter(output)) {
            out.write(in.readLine() + "\n");
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                int comma = line.indexOf(',');
                String key = line.substring(0, comma);
                double value = Double.parseDouble(line.substring(comma + 1));
                if (job.keeps(key, value)) {
                    out.write(key + "," + value + "\n");
                }
            }
        }
        FormatLoops.sync(output);
    }
}
