package dev.millrace.examples;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sources;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.operators.onnx.Onnx;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import reactor.core.publisher.Flux;

/** Classifies images that arrive as raw bytes, with a network such as the ONNX Model Zoo's MNIST. */
public final class DigitReader {
    private static final Type IMAGE = Type.parse("u8[1,28,28]");

    record Guess(long digit, float confidence) {}

    private DigitReader() {}

    /** An image is 28 lines of 28 grey values. Scaling, the network and the softmax fuse into one kernel. */
    static Flux<Guess> read(Millrace engine, Path network, Flux<byte[]> images) {
        Flux<Rows> rows = images.map(bytes -> Rows.of("pixels", IMAGE, MemorySegment.ofArray(bytes)));
        Flow guesses = Pipeline.named("digit-reader")
                .read(Sources.from(rows, Rows.class).schema(Schema.of("pixels", IMAGE)))
                .model(Onnx.load(network).input("Input3", "f32(pixels) / 255").output("scores", "Plus214_Output_0"))
                .map("digit", "argmax(scores)")
                .map("confidence", "max(softmax(scores))");
        return engine.flux(guesses, Guess.class);
    }

    /** Takes the network's file, and reads images from standard input until it ends. */
    public static void main(String[] arguments) {
        Flux<byte[]> images = Flux.generate(next -> {
            try {
                byte[] image = System.in.readNBytes(IMAGE.size());
                if (image.length == 0) {
                    next.complete();
                } else {
                    next.next(image);
                }
            } catch (IOException problem) {
                next.error(problem);
            }
        });
        try (var engine = Millrace.start()) {
            read(engine, Path.of(arguments[0]), images)
                    .doOnNext(System.out::println)
                    .blockLast();
        }
    }
}
