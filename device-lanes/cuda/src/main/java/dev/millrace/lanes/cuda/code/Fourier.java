package dev.millrace.lanes.cuda.code;

import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.FftPasses;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.stream.IntStream;

/** A Stockham transform with one block to a line, whose stages go back and forth between two arrays in shared memory. */
final class Fourier {
    private static final long SHARED_BYTES = 48 << 10;

    /** A stage takes as many steps for each element as its radix. */
    private static final int LARGEST_RADIX = 31;

    private final Node node;
    private final int length;
    private final int lines;
    private final String type;

    Fourier(Node node) {
        this.node = node;
        length = node.source(0).shape().dim(-1);
        lines = node.source(0).type().size() / length;
        type = Scalars.type(node.element());
    }

    /** Leaves the transforms that suit this kernel, and turns longer or more awkward ones into element-wise passes. */
    static Node rewrite(Node node) {
        return node.op() instanceof Op.Fft && !new Fourier(node).suits() ? FftPasses.rewrite(node) : node;
    }

    private boolean suits() {
        return 4L * length * node.element().bytes() <= SHARED_BYTES
                && IntStream.iterate(length, rest -> rest > 1, rest -> rest / radix(rest))
                        .allMatch(rest -> radix(rest) <= LARGEST_RADIX);
    }

    /** The roots of unity, with real and imaginary parts side by side. */
    Tensor twiddles() {
        return Tensor.ofDoubles(Type.of(node.element(), length, 2), i -> {
            int turn = i / 2;
            double angle = -2 * Math.PI * turn / length;
            double part = i % 2 == 0 ? Math.cos(angle) : Math.sin(angle);
            return 4L * turn % length == 0 ? Math.rint(part) : part;
        });
    }

    /** Gives the threads for a row. */
    long write(Body body, Slot twiddles, Slot target) {
        long threads = Collectives.spread(body, lines, Prelude.BLOCK);
        body.read.add(twiddles);
        body.line("__shared__ %s work[%s];", type, 4 * length);
        body.line("const i32 n = %s;\n%s *from = work, *to = work + 2 * n, *spare;", length, type);
        body.block(
                "for (i32 o = member; o < n; o += BLOCK)",
                () -> body.line(
                        "from[o] = %s, from[n + o] = 0;",
                        body.value(node.source(0), body.declare("i32", "i * n + o"))));
        for (int done = 1; done < length; done *= radix(length / done)) {
            body.line("__syncthreads();");
            if (radix(length / done) == 4) {
                butterflies(body, twiddles, done);
            } else {
                stage(body, twiddles, done, radix(length / done));
            }
            body.line("spare = from, from = to, to = spare;");
        }
        int bins = length / 2 + 1;
        body.line("__syncthreads();");
        body.block("for (i32 o = member; o < %s; o += BLOCK)".formatted(bins), () -> {
            if (node.op().equals(new Op.Fft(true))) {
                body.store(target, "i * " + bins + " + o", "from[o] * from[o] + from[n + o] * from[n + o]");
            } else {
                body.store(target, "2 * i * " + bins + " + o", "from[o]");
                body.store(target, "(2 * i + 1) * " + bins + " + o", "from[n + o]");
            }
        });
        return threads;
    }

    private static int radix(int rest) {
        return rest % 4 == 0
                ? 4
                : IntStream.rangeClosed(2, rest)
                        .filter(p -> rest % p == 0)
                        .findFirst()
                        .orElseThrow();
    }

    /** A stage of radix four, in which a thread makes all four outputs of the inputs that it has turned. */
    private void butterflies(Body body, Slot twiddles, int done) {
        body.line("""
                for (i32 t = member; t < n / 4; t += BLOCK) {
                  const i32 done = %1$s, o = t / done * 4 * done + t %% done;
                  %2$s re[4] = {from[t]}, im[4] = {from[n + t]};
                  #pragma unroll
                  for (i32 r = 1; r < 4; r++) {
                    const %2$s x = from[t + r * (n / 4)], y = from[n + t + r * (n / 4)];
                    const %2$s* w = %3$s + 2 * (r * (t %% done) * (n / 4 / done));
                    re[r] = fma(x, w[0], -y * w[1]), im[r] = fma(x, w[1], y * w[0]);
                  }
                  const %2$s a = re[0] + re[2], b = im[0] + im[2], c = re[1] + re[3], d = im[1] + im[3];
                  const %2$s e = re[0] - re[2], f = im[0] - im[2], g = re[1] - re[3], h = im[1] - im[3];
                  to[o] = a + c, to[n + o] = b + d;
                  to[o + done] = e + h, to[n + o + done] = f - g;
                  to[o + 2 * done] = a - c, to[n + o + 2 * done] = b - d;
                  to[o + 3 * done] = e - h, to[n + o + 3 * done] = f + g;
                }""", done, type, twiddles.name());
    }

    /** Joins {@code radix} transforms of length {@code done} into one. */
    private void stage(Body body, Slot twiddles, int done, int radix) {
        body.line("""
                for (i32 o = member; o < n; o += BLOCK) {
                  const i32 done = %s, radix = %s, span = done * radix;
                  i32 at = o / span * done + o %% done, turn = 0;
                  %3$s re = from[at], im = from[n + at];
                  for (i32 r = 1; r < radix; r++) {
                    at += n / radix, turn = (turn + o) %% span;
                    const %3$s* w = %4$s + 2 * (turn * (n / span));
                    re = fma(from[at], w[0], fma(-from[n + at], w[1], re));
                    im = fma(from[at], w[1], fma(from[n + at], w[0], im));
                  }
                  to[o] = re, to[n + o] = im;
                }""", done, radix, type, twiddles.name());
    }
}
