package dev.millrace.engine.ir;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a Fourier transform as element-wise butterflies between views, so that a device needs no code for it. A
 * length n1 * n2 is transformed down the columns of an n1 by n2 matrix, transposed, and transformed down the columns
 * again; every butterfly then works on neighbouring elements, which suits vectors.
 */
public final class FftPasses {
    private static final int[] RADICES = {4, 2, 3, 5, 7, 11, 13};

    private FftPasses() {}

    public static Node rewrite(Node node) {
        if (!(node.op() instanceof Op.Fft(boolean power))) {
            return node;
        }
        int n = node.source(0).shape().dim(-1);
        Node lines =
                Views.reshape(node.source(0), Shape.of(node.source(0).type().size() / n, n));
        List<Complex> bins = n % 2 == 0
                ? packed(lines, n / 2)
                : List.of(transform(new Complex(lines, zeros(lines, n)))
                        .map(part -> Views.slice(part, 1, 0, n / 2 + 1, 1)));
        List<Node> parts = power
                ? bins.stream().map(Complex::power).toList()
                : Stream.concat(bins.stream().map(Complex::re), bins.stream().map(Complex::im))
                        .toList();
        return Views.reshape(Views.concat(parts, 1), node.shape());
    }

    /** Transforms the even and odd samples as one complex line of half the length, and then separates them. */
    private static List<Complex> packed(Node lines, int half) {
        Complex z = transform(new Complex(Views.slice(lines, 1, 0, half, 2), Views.slice(lines, 1, 1, half, 2)));
        Complex first = z.map(part -> Views.slice(part, 1, 0, 1, 1));
        Complex lowest = new Complex(first.re().add(first.im()), zeros(lines, 1));
        Complex highest = new Complex(first.re().sub(first.im()), zeros(lines, 1));
        if (half == 1) {
            return List.of(lowest, highest);
        }
        Complex up = z.map(part -> Views.slice(part, 1, 1, half - 1, 1));
        Complex down = z.map(part -> Views.slice(part, 1, half - 1, half - 1, -1));
        Complex even = new Complex(up.re().add(down.re()), up.im().sub(down.im()));
        Complex odd = new Complex(up.re().sub(down.re()), up.im().add(down.im()));
        Complex turn = Complex.rotations(lines.element(), Shape.of(half - 1), k -> (k + 1) / (2.0 * half));
        return List.of(lowest, even.minusI(odd.times(turn)).map(part -> part.mul(0.5)), highest);
    }

    /** The transform of each line of {@code [lines, n]}. */
    private static Complex transform(Complex z) {
        int lines = z.re().shape().dim(0);
        int n = z.re().shape().dim(1);
        if (radices(n).stream().reduce(1, Math::multiplyExact) != n) {
            return byConvolution(z, n);
        }
        int n1 = IntStream.rangeClosed(1, (int) Math.sqrt(n))
                .filter(divisor -> n % divisor == 0)
                .max()
                .orElseThrow();
        int n2 = n / n1;
        Complex between = Complex.rotations(z.re().element(), Shape.of(n), i -> (double) (i / n2 * (i % n2)) / n);
        Complex columns = downColumns(z, n1, between).reshape(lines, n1, n2);
        // Flattening makes the transposition a pass of its own.
        return downColumns(columns.map(Views::swapLastAxes).reshape(lines, n), n2, null)
                .reshape(lines, n);
    }

    /** Stockham's passes down each line's columns. The last one needs no twiddles, and applies the given factors. */
    private static Complex downColumns(Complex matrix, int height, @Nullable Complex factors) {
        int lines = matrix.re().shape().dim(0);
        Complex z = matrix;
        int width = matrix.re().shape().dim(1) / height;
        int rest = height;
        for (int radix : radices(height)) {
            z = pass(z.reshape(lines, radix, rest / radix, width), factors);
            rest /= radix;
            width *= radix;
        }
        return z;
    }

    /** Takes {@code [lines, radix, rest, width]} to {@code [lines, rest, radix, width]}. */
    private static Complex pass(Complex legs, @Nullable Complex factors) {
        int radix = legs.re().shape().dim(1);
        int rest = legs.re().shape().dim(2);

        Complex twiddles = rest > 1
                ? Complex.rotations(
                        legs.re().element(),
                        Shape.of(radix, rest, 1),
                        i -> (double) (i / rest * (i % rest)) / (radix * rest))
                : factors == null
                        ? null
                        : factors.reshape(radix, 1, legs.re().shape().dim(3));
        List<Complex> sums = butterfly(
                IntStream.range(0, radix).mapToObj(leg -> legs.index(1, leg)).toList());
        List<Complex> turned = IntStream.range(0, radix)
                .mapToObj(k -> twiddles == null || (k == 0 && rest > 1)
                        ? sums.get(k)
                        : sums.get(k).times(twiddles.index(0, k)))
                .toList();
        return Complex.stack(turned, 2);
    }

    private static List<Complex> butterfly(List<Complex> x) {
        int n = x.size();
        if (n == 2) {
            return List.of(x.get(0).plus(x.get(1)), x.get(0).minus(x.get(1)));
        }
        if (n == 4) {
            List<Complex> even = butterfly(List.of(x.get(0), x.get(2)));
            List<Complex> odd = butterfly(List.of(x.get(1), x.get(3)));
            return List.of(
                    even.get(0).plus(odd.get(0)),
                    even.get(1).minusI(odd.get(1)),
                    even.get(0).minus(odd.get(0)),
                    even.get(1).plusI(odd.get(1)));
        }
        List<Complex> sums = IntStream.rangeClosed(1, n / 2)
                .mapToObj(j -> x.get(j).plus(x.get(n - j)))
                .toList();
        List<Complex> differences = IntStream.rangeClosed(1, n / 2)
                .mapToObj(j -> x.get(j).minus(x.get(n - j)))
                .toList();
        Complex[] out = new Complex[n];
        out[0] = sums.stream().reduce(x.getFirst(), Complex::plus);
        for (int k = 1; k <= n / 2; k++) {
            double step = 2 * Math.PI * k / n;
            Complex cosines = x.getFirst().plusScaled(sums.getFirst(), Math.cos(step));
            Complex sines = differences.getFirst().map(part -> part.mul(Math.sin(step)));
            for (int j = 2; j <= n / 2; j++) {
                cosines = cosines.plusScaled(sums.get(j - 1), Math.cos(step * j));
                sines = sines.plusScaled(differences.get(j - 1), Math.sin(step * j));
            }
            out[k] = cosines.minusI(sines);
            out[n - k] = cosines.plusI(sines);
        }
        return List.of(out);
    }

    /** Bluestein's method for lengths with a large prime factor: a convolution with a chirp, at a power of two. */
    private static Complex byConvolution(Complex z, int n) {
        DType type = z.re().element();
        int padded = Integer.highestOneBit(2 * n - 2) * 2;
        IntToDoubleFunction turns = j -> (double) ((long) j * j % (2L * n)) / (2.0 * n);
        Complex chirp = Complex.rotations(type, Shape.of(n), turns);
        Complex wrapped =
                Complex.rotations(DType.F64, Shape.of(1, padded), j -> -turns.applyAsDouble(Math.min(j, padded - j)));
        Complex response = transform(wrapped).map(part -> part.mul(1.0 / padded).cast(type));
        Complex spectrum =
                transform(z.times(chirp).map(part -> Views.concat(List.of(part, zeros(part, padded - n)), 1)));
        return transform(spectrum.times(response).swapped())
                .swapped()
                .map(part -> Views.slice(part, 1, 0, n, 1))
                .times(chirp);
    }

    /** The small factors of a length. */
    private static List<Integer> radices(int length) {
        List<Integer> factors = new ArrayList<>();
        int rest = length;
        for (int radix : RADICES) {
            for (; rest % radix == 0; rest /= radix) {
                factors.add(radix);
            }
        }
        return factors;
    }

    private static Node zeros(Node lines, int length) {
        return Views.broadcast(lines.like(0), lines.shape().with(1, length));
    }
}
