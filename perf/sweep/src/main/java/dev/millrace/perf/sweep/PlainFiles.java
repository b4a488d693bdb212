package dev.millrace.perf.sweep;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.millrace.engine.data.DType;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;

/** The plain loops as jobs from files to a file. Each writes {@code plain} with some extension, and syncs it. */
public record PlainFiles(Path folder) {
    /** Takes a job's name and arguments, and works in the current directory. */
    public static void main(String[] job) throws Exception {
        new PlainFiles(Path.of("")).job(job).run();
    }

    Stopwatch.Work job(String... job) throws IOException, ReflectiveOperationException {
        return switch (job[0]) {
            case "smooth" -> () -> Smoothing.run(folder.resolve("in.csv"), folder.resolve("plain.csv"));
            case "function" -> {
                PlainLoop loop = LoopCompiler.load(folder, job[1]);
                yield () -> apply(loop);
            }
            case "step" -> saving(() -> StepLoops.named(job[1]).applyAsDouble(ticks()));
            case "read" -> saving(() -> FormatLoops.read(folder.resolve(job[1]), false, DType.valueOf(job[2])));
            case "write" ->
                () -> FormatLoops.write(folder.resolve(job[1]), values(job[2]), DType.valueOf(job[3]), false);
            default -> throw new IllegalArgumentException("there is no job " + job[0]);
        };
    }

    /** Throws unless Millrace's {@code out.npy} adds up to what the last job of a step or a reader gave. */
    void checkSum() throws IOException {
        Trial.check(
                FormatLoops.read(folder.resolve("out.npy"), false, DType.F64),
                Double.parseDouble(Files.readString(folder.resolve("plain.txt"))),
                1e-5);
    }

    private Stopwatch.Work saving(Callable<Double> sum) {
        return () -> FormatLoops.sync(Files.writeString(folder.resolve("plain.txt"), "" + sum.call()));
    }

    /** The inputs are a whole number of the loop's blocks long. */
    private void apply(PlainLoop loop) throws IOException {
        ByteBuffer x = FormatLoops.mapNpy(folder.resolve("x.npy"));
        ByteBuffer y = FormatLoops.mapNpy(folder.resolve("y.npy"));
        long block = loop.x().byteSize();
        ByteBuffer results = ByteBuffer.allocateDirect((int) loop.results().byteSize());
        try (FileChannel out = FileChannel.open(folder.resolve("plain.bin"), CREATE, WRITE, TRUNCATE_EXISTING)) {
            for (long from = 0; from < x.remaining(); from += block) {
                loop.x().copyFrom(MemorySegment.ofBuffer(x).asSlice(from, block));
                loop.y().copyFrom(MemorySegment.ofBuffer(y).asSlice(from, block));
                loop.run();
                MemorySegment.ofBuffer(results.clear()).copyFrom(loop.results());
                out.write(results);
            }
            out.force(false);
        }
    }

    private Ticks ticks() throws IOException {
        return new Ticks(
                longs("at.npy"), LongStream.of(longs("key.npy")).boxed().toArray(Object[]::new), doubles());
    }

    private Ticks values(String width) throws IOException {
        double[] values = doubles();
        return new Ticks(new long[values.length / Integer.parseInt(width)], new Object[0], values);
    }

    private long[] longs(String file) throws IOException {
        ByteBuffer bytes = FormatLoops.mapNpy(folder.resolve(file));
        long[] longs = new long[bytes.remaining() / Long.BYTES];
        bytes.asLongBuffer().get(longs);
        return longs;
    }

    private double[] doubles() throws IOException {
        ByteBuffer bytes = FormatLoops.mapNpy(folder.resolve("value.npy"));
        double[] doubles = new double[bytes.remaining() / Double.BYTES];
        bytes.asDoubleBuffer().get(doubles);
        return doubles;
    }
}
