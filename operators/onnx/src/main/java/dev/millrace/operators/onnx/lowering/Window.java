package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a kernel slides along one axis.
 *
 * @param before the padding ahead of the first entry
 * @param after the padding that the model asks for behind the last
 * @param count the kernel's positions, the last of which may reach past that padding
 */
record Window(int length, int taps, int step, int dilation, int before, int after, int count) {
    /** The windows of a convolution or a pool, for each axis of its input after the batch and the channels. */
    static List<Window> of(Operation op, int[] kernel) {
        Shape shape = op.input(0).shape();
        Operation.require(
                kernel.length > 0 && kernel.length == shape.rank() - 2,
                "a kernel of " + Arrays.toString(kernel) + " does not fit " + shape);
        return IntStream.range(0, kernel.length)
                .mapToObj(axis -> of(op, axis, kernel.length, shape.dim(axis + 2), kernel[axis]))
                .toList();
    }

    private static Window of(Operation op, int axis, int axes, int length, int taps) {
        int step = entry(op, "strides", axis, 1);
        int dilation = entry(op, "dilations", axis, 1);
        int before = entry(op, "pads", axis, 0);
        int after = entry(op, "pads", axes + axis, 0);
        Operation.require(
                taps > 0 && step > 0 && dilation > 0 && before >= 0 && after >= 0,
                "its kernel, strides and dilations must be positive, and its pads not negative");
        int reach = Math.toIntExact((taps - 1L) * dilation + 1);
        String padding = op.text("auto_pad", "NOTSET");
        if (padding.startsWith("SAME")) {
            int count = Math.ceilDiv(length, step);
            int total = Math.max(0, (count - 1) * step - length + reach);
            int ahead = padding.equals("SAME_LOWER") ? total - total / 2 : total / 2;
            return new Window(length, taps, step, dilation, ahead, total - ahead, count);
        }
        int slack = Math.toIntExact((long) length + before + after - reach);
        int count = 1 + Math.floorDiv(slack, step);
        // Rounding up adds a position, unless that would start behind the last entry.
        if (op.flag("ceil_mode") && slack % step != 0 && (long) count * step < length + before) {
            count++;
        }
        Operation.require(count > 0, "its kernel spans " + reach + " entries, but an axis has only " + length);
        return new Window(length, taps, step, dilation, before, after, count);
    }

    private static int entry(Operation op, String attribute, int index, int fallback) {
        int[] list = op.integers(attribute);
        return list.length == 0 ? fallback : list[index];
    }

    /** The leading taps that meet nothing but padding. */
    int idleTaps() {
        return Math.clamp(
                Math.ceilDiv(before - (count - 1L) * step, dilation), 0, Math.min(taps - 1, before / dilation));
    }

    /** This window without the taps at either end that meet nothing but padding. */
    Window trimmed() {
        int idle = idleTaps();
        int end = Math.clamp(Math.ceilDiv(before + length, dilation), idle + 1, taps);
        return new Window(length, end - idle, step, dilation, before - idle * dilation, after, count);
    }

    /** The entry after the last that the kernel reaches, which may lie in the padding. */
    int end() {
        return Math.toIntExact((count - 1L) * step + (taps - 1L) * dilation + 1 - before);
    }

    /** Adds as much padding to an axis as the kernel reaches. */
    Node pad(Node x, int axis, double value) {
        return Layout.pad(x, axis, before, end() - length, x.like(value));
    }

    /** Replaces a padded axis with the kernel's positions, and adds a last one for its taps. */
    Node slide(Node padded, int axis) {
        return Views.windows(padded, axis, count, step, taps, dilation);
    }
}
