package dev.millrace.engine.expr;

import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Designs a digital Butterworth filter as second-order sections, which are paired and ordered as SciPy's are. */
final class Butterworth {
    private static final int HIGHEST_ORDER = 32;
    private static final List<String> BANDS = List.of("lowpass", "highpass", "bandpass", "bandstop");

    /** A pole or a zero. */
    private record Root(double re, double im) {
        static final Root ORIGIN = new Root(0, 0);
        static final Root ONE = new Root(1, 0);

        Root plus(Root other) {
            return new Root(re + other.re, im + other.im);
        }

        Root times(double factor) {
            return new Root(re * factor, im * factor);
        }

        Root times(Root other) {
            return new Root(re * other.re - im * other.im, re * other.im + im * other.re);
        }

        Root conjugate() {
            return new Root(re, -im);
        }

        Root sqrt() {
            double angle = Math.atan2(im, re) / 2;
            return new Root(Math.cos(angle), Math.sin(angle)).times(Math.sqrt(distance(ORIGIN)));
        }

        double distance(Root other) {
            return Math.hypot(re - other.re, im - other.im);
        }

        boolean isReal() {
            return Math.abs(im) < 1e-14;
        }

        /** The bilinear transform, (1 + s) / (1 - s). */
        Root toDigital() {
            Root below = new Root(1 - re, im);
            return plus(ONE).times(below).times(1 / below.times(below.conjugate()).re);
        }
    }

    private final List<Root> poles = new ArrayList<>();
    private final List<Root> zeros = new ArrayList<>();

    /** A point on the unit circle where the response is 1. */
    private final Root passes;

    /** The edges are analogue frequencies, warped so that they land right. */
    private Butterworth(int order, String band, double[] edges) {
        double centreSquared = edges[0] * edges[edges.length - 1];
        Root centre = new Root(0, Math.sqrt(centreSquared)).toDigital();
        Root nyquist = Root.ONE.times(-1);
        for (int step = 1 - order; step < order; step += 2) {
            double angle = Math.PI * step / (2 * order);
            // The prototype's poles are their own reciprocals as a set, so all four bands share them.
            Root pole = new Root(-Math.cos(angle), -Math.sin(angle));
            if (edges.length == 1) {
                poles.add(pole.times(edges[0]).toDigital());
            } else {
                Root middle = pole.times((edges[1] - edges[0]) / 2);
                Root reach =
                        middle.times(middle).plus(new Root(-centreSquared, 0)).sqrt();
                poles.add(middle.plus(reach).toDigital());
                poles.add(middle.plus(reach.times(-1)).toDigital());
            }
            zeros.addAll(
                    switch (band) {
                        case "lowpass" -> List.of(nyquist);
                        case "highpass" -> List.of(Root.ONE);
                        case "bandpass" -> List.of(nyquist, Root.ONE);
                        default -> List.of(centre, centre.conjugate());
                    });
        }
        passes = switch (band) {
            case "highpass" -> nyquist;
            case "bandpass" -> centre;
            default -> Root.ONE;
        };
        if (poles.size() % 2 == 1) {
            poles.add(Root.ORIGIN);
            zeros.add(Root.ORIGIN);
        }
    }

    static Node lower(Args args) {
        int order = args.integer("order", 0);
        if (order < 1 || order > HIGHEST_ORDER) {
            throw new PipelineException("the order must be from 1 to " + HIGHEST_ORDER + ", not " + order);
        }
        String band = band(args.text("btype", "lowpass"));
        Tensor hz = args.knownNumbers("hz");
        int count = band.startsWith("band") ? 2 : 1;
        if (hz.type().size() != count) {
            throw new PipelineException(
                    "a " + band + " filter takes " + (count == 1 ? "one frequency" : "two frequencies, [low, high]"));
        }
        double rate = args.number("fs", 2);
        double[] shares = IntStream.range(0, count)
                .mapToDouble(i -> hz.getDouble(i) / rate)
                .toArray();
        if (!(rate > 0 && shares[0] > 0 && shares[count - 1] < 0.5 && (count == 1 || shares[0] < shares[1]))) {
            throw new PipelineException(
                    "the frequencies must rise from above 0 to below fs / 2, which is " + rate / 2 + ", but are " + hz);
        }
        double[] edges =
                Arrays.stream(shares).map(share -> Math.tan(Math.PI * share)).toArray();
        return Node.constant(new Butterworth(order, band, edges).sections());
    }

    /** SciPy also takes the short names {@code low}, {@code high}, {@code band} and {@code stop}. */
    private static String band(String given) {
        String band = switch (given) {
            case "low", "high", "band" -> given + "pass";
            case "stop" -> "bandstop";
            default -> given;
        };
        if (!BANDS.contains(band)) {
            throw Messages.unknown("btype", given, BANDS);
        }
        return band;
    }

    /** The poles nearest the unit circle go last, each pair with the zeros nearest to it. */
    private Tensor sections() {
        double gain = IntStream.range(0, poles.size())
                .mapToDouble(i -> passes.distance(poles.get(i)) / passes.distance(zeros.get(i)))
                .reduce(1, (a, b) -> a * b);
        int count = poles.size() / 2;
        double[] sections = new double[6 * count];
        for (int section = count - 1; section >= 0; section--) {
            List<Root> pair = takePair(poles, pole -> -pole.distance(Root.ORIGIN));
            Root upper = new Root(pair.getFirst().re, Math.abs(pair.getFirst().im));
            expand(takePair(zeros, upper::distance), section == 0 ? gain : 1, sections, 6 * section);
            expand(pair, 1, sections, 6 * section + 3);
        }
        return Tensor.of(sections, count, 6);
    }

    /** Removes the root of the least cost, and its conjugate or else the next real one. */
    private static List<Root> takePair(List<Root> roots, ToDoubleFunction<Root> cost) {
        Root first = Collections.min(roots, Comparator.comparingDouble(cost));
        roots.remove(first);
        Root second = first.isReal()
                ? Collections.min(roots.stream().filter(Root::isReal).toList(), Comparator.comparingDouble(cost))
                : Collections.min(roots, Comparator.comparingDouble(first.conjugate()::distance));
        roots.remove(second);
        return List.of(first, second);
    }

    private static void expand(List<Root> pair, double gain, double[] coefficients, int at) {
        coefficients[at] = gain;
        coefficients[at + 1] = 0 - gain * pair.getFirst().plus(pair.getLast()).re;
        coefficients[at + 2] = 0 + gain * pair.getFirst().times(pair.getLast()).re;
    }
}
