package dev.millrace;

import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.expr.Expr;
import java.time.ZoneId;

/** The functions of expressions, for a static import. Operators are methods of {@link Expr}. */
public final class Expressions {
    private Expressions() {}

    /** A column, or a constant of the pipeline. */
    public static Expr col(String name) {
        return new Expr.Name(name);
    }

    /** An expression in text, to combine with others. */
    public static Expr expr(String text) {
        return Expr.parse(text);
    }

    public static Expr lit(long value) {
        return Expr.of(value);
    }

    public static Expr lit(double value) {
        return Expr.of(value);
    }

    public static Expr lit(String value) {
        return Expr.of(value);
    }

    public static Expr lit(Tensor value) {
        return Expr.of(value);
    }

    public static Expr abs(Expr x) {
        return Expr.call("abs", x);
    }

    public static Expr sign(Expr x) {
        return Expr.call("sign", x);
    }

    public static Expr floor(Expr x) {
        return Expr.call("floor", x);
    }

    public static Expr ceil(Expr x) {
        return Expr.call("ceil", x);
    }

    public static Expr round(Expr x) {
        return Expr.call("round", x);
    }

    public static Expr sqrt(Expr x) {
        return Expr.call("sqrt", x);
    }

    public static Expr exp(Expr x) {
        return Expr.call("exp", x);
    }

    public static Expr log(Expr x) {
        return Expr.call("log", x);
    }

    public static Expr log2(Expr x) {
        return Expr.call("log2", x);
    }

    public static Expr log10(Expr x) {
        return Expr.call("log10", x);
    }

    public static Expr log1p(Expr x) {
        return Expr.call("log1p", x);
    }

    public static Expr sin(Expr x) {
        return Expr.call("sin", x);
    }

    public static Expr cos(Expr x) {
        return Expr.call("cos", x);
    }

    public static Expr tanh(Expr x) {
        return Expr.call("tanh", x);
    }

    public static Expr erf(Expr x) {
        return Expr.call("erf", x);
    }

    public static Expr sigmoid(Expr x) {
        return Expr.call("sigmoid", x);
    }

    public static Expr relu(Expr x) {
        return Expr.call("relu", x);
    }

    public static Expr gelu(Expr x) {
        return Expr.call("gelu", x);
    }

    public static Expr isnan(Expr x) {
        return Expr.call("isnan", x);
    }

    public static Expr sum(Expr x) {
        return Expr.call("sum", x);
    }

    public static Expr mean(Expr x) {
        return Expr.call("mean", x);
    }

    public static Expr min(Expr x) {
        return Expr.call("min", x);
    }

    public static Expr max(Expr x) {
        return Expr.call("max", x);
    }

    public static Expr variance(Expr x) {
        return Expr.call("var", x);
    }

    public static Expr std(Expr x) {
        return Expr.call("std", x);
    }

    public static Expr norm(Expr x) {
        return Expr.call("norm", x);
    }

    public static Expr argmax(Expr x) {
        return Expr.call("argmax", x);
    }

    public static Expr argmin(Expr x) {
        return Expr.call("argmin", x);
    }

    public static Expr any(Expr x) {
        return Expr.call("any", x);
    }

    public static Expr all(Expr x) {
        return Expr.call("all", x);
    }

    public static Expr softmax(Expr x) {
        return Expr.call("softmax", x);
    }

    public static Expr cumsum(Expr x) {
        return Expr.call("cumsum", x);
    }

    public static Expr rfft(Expr x) {
        return Expr.call("rfft", x);
    }

    /** Of {@code x} cut or padded with zeros to a length of {@code n}. */
    public static Expr rfft(Expr x, int n) {
        return rfft(x).with("n", n);
    }

    public static Expr powerSpectrum(Expr x) {
        return Expr.call("power_spectrum", x);
    }

    /** Of {@code x} cut or padded with zeros to a length of {@code n}. */
    public static Expr powerSpectrum(Expr x, int n) {
        return powerSpectrum(x).with("n", n);
    }

    public static Expr atan2(Expr a, Expr b) {
        return Expr.call("atan2", a, b);
    }

    public static Expr minimum(Expr a, Expr b) {
        return Expr.call("minimum", a, b);
    }

    public static Expr maximum(Expr a, Expr b) {
        return Expr.call("maximum", a, b);
    }

    public static Expr clip(Expr x, Expr min, Expr max) {
        return Expr.call("clip", x, min, max);
    }

    public static Expr clip(Expr x, long min, long max) {
        return Expr.call("clip", x, lit(min), lit(max));
    }

    public static Expr clip(Expr x, double min, double max) {
        return Expr.call("clip", x, lit(min), lit(max));
    }

    public static Expr where(Expr condition, Expr ifSo, Expr ifNot) {
        return Expr.call("where", condition, ifSo, ifNot);
    }

    public static Expr reshape(Expr x, int... shape) {
        return Expr.call("reshape", x, Expr.list(shape));
    }

    public static Expr transpose(Expr x, int... axes) {
        return Expr.call("transpose", x, Expr.list(axes));
    }

    public static Expr concat(Expr... parts) {
        return Expr.call("concat", Expr.list(parts));
    }

    public static Expr stack(Expr... parts) {
        return Expr.call("stack", Expr.list(parts));
    }

    /** In a window or a rolling step, the number of rows. */
    public static Expr count() {
        return Expr.call("count");
    }

    /** In a window or a rolling step, the number of values that are not missing. */
    public static Expr count(Expr x) {
        return Expr.call("count", x);
    }

    public static Expr first(Expr x) {
        return Expr.call("first", x);
    }

    public static Expr last(Expr x) {
        return Expr.call("last", x);
    }

    public static Expr lag(Expr x, int rows) {
        return Expr.call("lag", x, lit((long) rows));
    }

    public static Expr lag(Expr x, int rows, Expr fill) {
        return Expr.call("lag", x, lit((long) rows), fill);
    }

    public static Expr ewma(Expr x, double alpha) {
        return Expr.call("ewma", x, lit(alpha));
    }

    public static Expr hann(int n) {
        return Expr.call("hann", lit((long) n));
    }

    public static Expr arange(int n) {
        return Expr.call("arange", lit((long) n));
    }

    public static Expr convolve(Expr x, Expr taps) {
        return Expr.call("convolve", x, taps);
    }

    public static Expr resize(Expr x, int height, int width) {
        return Expr.call("resize", x, Expr.list(height, width));
    }

    public static Expr topk(Expr x, int k) {
        return Expr.call("topk", x, lit((long) k));
    }

    public static Expr argtopk(Expr x, int k) {
        return Expr.call("argtopk", x, lit((long) k));
    }

    public static Expr median(Expr x) {
        return Expr.call("median", x);
    }

    /** Exact, with linear interpolation; {@code q} is from 0 to 1. */
    public static Expr quantile(Expr x, double q) {
        return Expr.call("quantile", x, lit(q));
    }

    /** The matrix that takes a power spectrum to mel bands. */
    public static Expr mel(double sampleRate, int fftLength, int bands) {
        return Expr.call("mel", lit(sampleRate), lit((long) fftLength), lit((long) bands));
    }

    public static Expr envelope(Expr x) {
        return Expr.call("envelope", x);
    }

    /** The sections of a {@code lowpass} or {@code highpass} Butterworth filter. */
    public static Expr butter(int order, double hz, String band, double sampleRate) {
        return Expr.call("butter", lit((long) order), lit(hz), lit(band), lit(sampleRate));
    }

    /** The sections of a {@code bandpass} or {@code bandstop} Butterworth filter. */
    public static Expr butter(int order, double lowHz, double highHz, String band, double sampleRate) {
        return Expr.call("butter", lit((long) order), Expr.list(lit(lowHz), lit(highHz)), lit(band), lit(sampleRate));
    }

    /** In a rolling step, each key's signal through second-order sections. */
    public static Expr sosfilt(Expr x, Expr sections) {
        return Expr.call("sosfilt", x, sections);
    }

    /** The indices of up to {@code k} boxes that overlap no better one by more than {@code iou}, padded with -1. */
    public static Expr nms(Expr boxes, Expr scores, double iou, int k) {
        return Expr.call("nms", boxes, scores, lit(iou), lit((long) k));
    }

    public static Expr hour(Expr time, ZoneId zone) {
        return Expr.call("hour", time, lit(zone.getId()));
    }

    /** Monday is 0. */
    public static Expr dayOfWeek(Expr time, ZoneId zone) {
        return Expr.call("dayofweek", time, lit(zone.getId()));
    }
}
