package dev.millrace.cli;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.operators.onnx.file.ModelWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A seeded network of random layers: over an image, then over a sequence, then over a vector. */
final class RandomNetwork {
    final int opset;
    final int[] rowShape;
    final List<String> layers = new ArrayList<>();

    private final Random random;
    private final ModelWriter model;
    private String x;

    /** The shape of {@code x} after its batch axis. */
    private int[] shape;

    RandomNetwork(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        opset = pick(11, 13, 17, 20);
        model = new ModelWriter(opset);
        int axes = pick(1, 2, 2, 2, 3);
        shape = IntStream.rangeClosed(0, axes)
                .map(axis -> axis == 0 ? random.nextInt(1, 7) : random.nextInt(3, 24 / axes + 1))
                .toArray();
        rowShape = shape.clone();
        x = model.input(
                "x",
                DType.F32,
                Stream.concat(
                                Stream.of(pick("batch", "batch", 1, 3)),
                                IntStream.of(shape).boxed())
                        .toArray());
        for (int layer = random.nextInt(1, 5); layer > 0; layer--) {
            this.<Runnable>pick(
                            this::convolve,
                            this::convolve,
                            this::convolve,
                            this::pool,
                            this::pad,
                            this::slice,
                            this::residual,
                            this::activate)
                    .run();
        }
        reshape(shape[0], Shape.of(shape).size() / shape[0]);
        for (int layer = random.nextInt(3); layer > 0; layer--) {
            this.<Runnable>pick(this::recur, this::recur, this::attend, this::transpose, this::softmax, this::gather)
                    .run();
        }
        this.<Runnable>pick(this::reduce, () -> reshape(shape[0] * shape[1])).run();
        dense();
    }

    Path write(Path file) {
        return model.output("y", DType.F32, x).write(file);
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private int[] each(int length, IntUnaryOperator value) {
        return IntStream.range(0, length).map(value).toArray();
    }

    private String weights(int fanIn, int... dims) {
        return model.constant(
                Tensor.ofDoubles(Type.of(DType.F32, dims), _ -> random.nextGaussian() / Math.sqrt(fanIn)));
    }

    private void apply(String operator, Map<String, ?> attributes, String... others) {
        layers.add(operator);
        x = model.node(
                operator,
                attributes,
                Stream.concat(Stream.of(x), Stream.of(others)).toArray(String[]::new));
    }

    /** An operator whose axes are an attribute until some opset, and then an input. */
    private void applyOnAxes(String operator, int inputSince, Map<String, Object> attributes, int... axes) {
        Map<String, Object> all = new HashMap<>(attributes);
        if (opset < inputSince) {
            all.put("axes", axes);
            apply(operator, all);
        } else {
            apply(operator, all, model.list(axes));
        }
    }

    /** Chooses how a kernel slides, and moves the shape on to that of the result. */
    private Map<String, Object> window(int[] kernel, boolean dilates, boolean roundsUp) {
        int axes = kernel.length;
        int[] strides = each(axes, _ -> pick(1, 1, 2, 3));
        int[] dilations = each(axes, axis -> dilates && 2 * kernel[axis] <= shape[axis + 1] ? pick(1, 2) : 1);
        int[] pads = each(2 * axes, axis -> random.nextInt(kernel[axis % axes]));
        for (int axis = 0; axis < axes; axis++) {
            pads[axis] = Math.max(pads[axis], kernel[axis] - shape[axis + 1]);
            int slack = shape[axis + 1] + pads[axis] + pads[axes + axis] - (kernel[axis] - 1) * dilations[axis] - 1;
            int count = 1 + (roundsUp ? Math.ceilDiv(slack, strides[axis]) : slack / strides[axis]);
            // Before opset 22, the shape that is declared for a window which starts in the padding is another.
            if ((count - 1) * strides[axis] >= shape[axis + 1] + pads[axis] && roundsUp) {
                strides[axis] = 1;
                count = slack + 1;
            }
            shape[axis + 1] = count;
        }
        Map<String, Object> attributes =
                new HashMap<>(Map.of("kernel_shape", kernel, "strides", strides, "pads", pads));
        attributes.putAll(dilates ? Map.of("dilations", dilations) : Map.of("ceil_mode", roundsUp ? 1 : 0));
        return attributes;
    }

    private void convolve() {
        int groups = pick(1, 1, shape[0], shape[0] % 2 == 0 ? 2 : 1);
        int filters = groups * (groups == 1 ? pick(1, 2, 4, 5, 8, 17) : pick(1, 1, 2));
        int[] kernel = each(shape.length - 1, _ -> random.nextInt(1, 5));
        Shape filter = Shape.of(kernel).splice(0, 0, shape[0] / groups);
        Map<String, Object> attributes = window(kernel, true, false);
        attributes.put("group", groups);
        apply(
                "Conv",
                attributes,
                weights(filter.size(), filter.splice(0, 0, filters).dims()),
                random.nextBoolean() ? weights(1, filters) : "");
        shape[0] = filters;
        this.<Runnable>pick(this::normalize, this::activate, this::pool, () -> {})
                .run();
    }

    private void normalize() {
        String variance =
                model.constant(Tensor.ofDoubles(Type.of(DType.F32, shape[0]), _ -> random.nextDouble(0.5, 2)));
        apply(
                "BatchNormalization",
                Map.of(),
                weights(1, shape[0]),
                weights(1, shape[0]),
                weights(1, shape[0]),
                variance);
    }

    private void pool() {
        Map<String, Object> attributes =
                window(each(shape.length - 1, _ -> random.nextInt(1, 4)), false, random.nextBoolean());
        boolean averages = random.nextBoolean();
        attributes.putAll(
                averages && attributes.get("ceil_mode").equals(0) ? Map.of("count_include_pad", pick(0, 1)) : Map.of());
        apply(averages ? "AveragePool" : "MaxPool", attributes);
    }

    private void pad() {
        int rank = shape.length + 1;
        int[] pads = each(2 * rank, i -> i % rank < 2 ? 0 : random.nextInt(Math.min(3, shape[i % rank - 1])));
        apply("Pad", Map.of("mode", pick("constant", "reflect", "edge")), model.list(pads), model.scalar(0.5f));
        shape = each(shape.length, axis -> shape[axis] + pads[axis + 1] + pads[rank + axis + 1]);
    }

    private void slice() {
        int axis = random.nextInt(shape.length);
        int step = pick(1, 2, -1, -2);
        int start = random.nextInt(shape[axis]);
        apply("Slice", Map.of(), model.list(start), model.list(1000 * step), model.list(axis + 1), model.list(step));
        shape[axis] = Math.ceilDiv(step > 0 ? shape[axis] - start : start + 1, Math.abs(step));
    }

    private void residual() {
        String before = x;
        this.<Runnable>pick(this::activate, this::normalize).run();
        if (random.nextBoolean()) {
            apply(pick("Add", "Sub", "Max", "Min"), Map.of(), before);
        } else {
            int axis = random.nextInt(shape.length);
            apply("Concat", Map.of("axis", axis + 1), before);
            shape[axis] *= 2;
        }
    }

    private void activate() {
        switch (random.nextInt(6)) {
            case 0 -> apply("PRelu", Map.of(), weights(1, each(shape.length, axis -> axis == 0 ? shape[0] : 1)));
            case 1 -> apply("Clip", Map.of(), model.scalar(-0.5f), model.scalar(1));
            case 2 -> apply(opset < 20 ? "Erf" : "Gelu", Map.of());
            default ->
                apply(
                        pick(
                                "Relu",
                                "LeakyRelu",
                                "Elu",
                                "Tanh",
                                "Sigmoid",
                                "HardSigmoid",
                                "Softplus",
                                "Softsign",
                                "Abs",
                                "Sin"),
                        Map.of());
        }
    }

    /** Reads the batch's length from the tensor, as exporters do. */
    private void reshape(int... dims) {
        String batch = model.node("Gather", model.node("Shape", x), model.list(0));
        apply("Reshape", Map.of(), model.node("Concat", Map.of("axis", 0), batch, model.list(dims)));
        shape = dims;
    }

    private void transpose() {
        apply("Transpose", Map.of("perm", new int[] {0, 2, 1}));
        shape = new int[] {shape[1], shape[0]};
    }

    private void softmax() {
        apply(pick("Softmax", "LogSoftmax"), Map.of("axis", pick(1, 2, -1)));
    }

    private void gather() {
        int axis = random.nextInt(2);
        int[] indices = each(pick(1, 3, 24), _ -> random.nextInt(-shape[axis], shape[axis]));
        apply("Gather", Map.of("axis", axis + 1), model.list(indices));
        shape[axis] = indices.length;
    }

    private void recur() {
        if (shape[0] > 16) {
            return;
        }
        String cell = pick("RNN", "GRU", "GRU", "LSTM", "LSTM");
        String direction = pick("forward", "reverse", "bidirectional");
        int ways = direction.equals("bidirectional") ? 2 : 1;
        int hidden = random.nextInt(1, 7);
        int gates = hidden * (cell.equals("RNN") ? 1 : cell.equals("GRU") ? 3 : 4);
        Map<String, Object> attributes = new HashMap<>(Map.of("hidden_size", hidden, "direction", direction));
        attributes.putAll(cell.equals("GRU") ? Map.of("linear_before_reset", pick(0, 1)) : Map.of());
        List<String> inputs = new ArrayList<>(List.of(
                weights(shape[1], ways, gates, shape[1]),
                weights(hidden, ways, gates, hidden),
                pick("", weights(1, ways, 2 * gates))));
        inputs.addAll(cell.equals("LSTM") ? List.of("", "", "", pick("", weights(1, ways, 3 * hidden))) : List.of());
        apply("Transpose", Map.of("perm", new int[] {1, 0, 2}));
        apply(cell, attributes, inputs.toArray(String[]::new));
        apply("Transpose", Map.of("perm", new int[] {2, 0, 1, 3}));
        reshape(shape[0], ways * hidden);
    }

    private void attend() {
        Supplier<String> projection = () -> model.node("MatMul", x, weights(shape[1], shape[1], 4));
        String values = projection.get();
        String keys = model.node("Transpose", Map.of("perm", new int[] {0, 2, 1}), projection.get());
        x = projection.get();
        apply("MatMul", Map.of(), keys);
        apply("Div", Map.of(), model.scalar(2));
        apply("Softmax", Map.of("axis", 2));
        apply("MatMul", Map.of(), values);
        shape[1] = 4;
        if (opset >= 17) {
            apply("LayerNormalization", Map.of("epsilon", 0.01f), weights(1, 4), weights(1, 4));
        }
    }

    private void reduce() {
        int axis = random.nextInt(2);
        String operator = pick("ReduceMean", "ReduceMax", "ReduceMin", "ReduceL2", "ReduceSum");
        applyOnAxes(operator, operator.equals("ReduceSum") ? 13 : 18, Map.of("keepdims", 0), axis + 1);
        shape = new int[] {shape[1 - axis]};
    }

    private void dense() {
        int width = pick(3, 10, 33);
        apply(
                "Gemm",
                Map.of("transB", 1, "alpha", pick(1f, 0.5f), "beta", pick(1f, 2f)),
                weights(shape[0], width, shape[0]),
                weights(1, width));
    }
}
