package dev.millrace.examples;

import static dev.millrace.Expressions.col;
import static dev.millrace.Expressions.hann;
import static dev.millrace.Expressions.log10;
import static dev.millrace.Expressions.max;
import static dev.millrace.Expressions.mean;
import static dev.millrace.Expressions.powerSpectrum;
import static dev.millrace.Expressions.sqrt;
import static dev.millrace.Expressions.sum;

import dev.millrace.Frames;
import dev.millrace.Pipeline;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import java.util.Map;

/** Loudness and spectrum of each voiced frame of some mono recordings. It is speech-features.yaml in Java. */
public final class SpeechFeatures {
    private SpeechFeatures() {}

    public static Pipeline pipeline(Map<String, String> parameters) {
        var sample = col("sample");
        var power = powerSpectrum(sample.mul(hann(256)));
        var pipeline = Pipeline.named("speech-features");
        pipeline.read(Sources.file(parameters.getOrDefault("input", "*.wav")).fileColumn("file"))
                .frame(Frames.of("sample", 256).step(128).by("file"))
                .map("rms", sqrt(mean(sample.mul(sample))))
                .map("low", sum(power.slice(0, 32)).div(sum(power)))
                .map("db", log10(max(power)).mul(10))
                .filter(col("rms").gt(0.02))
                .select("file", "rms", "low", "db")
                .write(Sinks.file(parameters.getOrDefault("output", "features.jsonl")));
        return pipeline;
    }
}
