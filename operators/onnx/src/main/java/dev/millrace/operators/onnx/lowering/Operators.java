package dev.millrace.operators.onnx.lowering;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.ir.Node;
import dev.millrace.operators.onnx.file.ModelFile;
import dev.millrace.operators.onnx.file.Tensors;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The table of the operators that are imported. */
public final class Operators {
    /** Gives an operation's outputs in order, or none where the result has no elements. */
    interface Rule {
        List<Node> lower(Operation operation);
    }

    private static final int OLDEST_OPSET = 7;

    /** These meant the same before the oldest opset, when most others broadcast in another way. */
    private static final Set<String> AGELESS = Set.of("Constant", "Identity", "MatMul", "Not", "Shape", "Transpose");

    private static final Map<String, Rule> RULES = new HashMap<>();

    static {
        formula("Abs", "abs(x)");
        formula("Add", "x + y");
        formula("Ceil", "ceil(x)");
        formula("Cos", "cos(x)");
        formula("Erf", "erf(x)");
        formula("Exp", "exp(x)");
        formula("Floor", "floor(x)");
        formula("HardSwish", "x * clip(x / 6 + 0.5, 0, 1)");
        formula("Log", "log(x)");
        formula("Mul", "x * y");
        formula("Neg", "-x");
        formula("PRelu", "where(x < 0, x * y, x)");
        formula("Reciprocal", "1 / x");
        formula("Relu", "relu(x)");
        formula("Round", "round(x)");
        formula("Sigmoid", "sigmoid(x)");
        formula("Sign", "sign(x)");
        formula("Sin", "sin(x)");
        formula("Softplus", "relu(x) + log1p(exp(-abs(x)))");
        formula("Softsign", "x / (1 + abs(x))");
        formula("Sqrt", "sqrt(x)");
        formula("Sub", "x - y");
        formula("Tanh", "tanh(x)");

        condition("And", "x and y");
        condition("Equal", "x == y");
        condition("Greater", "x > y");
        condition("GreaterOrEqual", "x >= y");
        condition("IsNaN", "isnan(x)");
        condition("Less", "x < y");
        condition("LessOrEqual", "x <= y");
        condition("Not", "not x");
        condition("Or", "x or y");
        condition("Xor", "x != y");

        keepingType("Clip", Pointwise::clip);
        keepingType("Div", Pointwise::divide);
        keepingType("Elu", op -> Pointwise.activation(op, "where(x < 0, y * (exp(x) - 1), x)", 1));
        keepingType("Gelu", Pointwise::gelu);
        keepingType("HardSigmoid", op -> Pointwise.activation(op, "clip(x * y + z, 0, 1)", 0.2));
        keepingType("LeakyRelu", op -> Pointwise.activation(op, "where(x < 0, x * y, x)", 0.01));
        keepingType("Max", op -> Pointwise.combine(op, "maximum(x, y)"));
        keepingType("Min", op -> Pointwise.combine(op, "minimum(x, y)"));
        keepingType("Pow", Pointwise::power);
        keepingType("Sum", op -> Pointwise.combine(op, "x + y"));
        single("Cast", op -> Pointwise.cast(op, Tensors.type(op.integer("to", 0))));
        single("CastLike", op -> Pointwise.cast(op, op.input(1).element()));
        single(
                "Where",
                op -> op.elementwise("where(x, y, z)", op.input(0), op.input(1), op.input(2))
                        .cast(op.input(1).element()));

        keepingType("GlobalAveragePool", op -> Folds.globalPool(op, "mean"));
        keepingType("GlobalMaxPool", op -> Folds.globalPool(op, "max"));
        keepingType("ReduceL2", op -> Folds.reduce(op, "norm"));
        keepingType("ReduceMax", op -> Folds.reduce(op, "max"));
        keepingType("ReduceMean", op -> Folds.reduce(op, "mean"));
        keepingType("ReduceMin", op -> Folds.reduce(op, "min"));
        keepingType("ReduceSum", op -> Folds.reduce(op, "sum"));
        single("ArgMax", op -> Folds.position(op, "argmax"));
        single("ArgMin", op -> Folds.position(op, "argmin"));

        keepingType("BatchNormalization", Normalization::batch);
        keepingType("LogSoftmax", Normalization::logSoftmax);
        keepingType("Softmax", Normalization::softmax);
        RULES.put("LayerNormalization", Normalization::layer);

        keepingType("AveragePool", Pooling::average);
        keepingType("Conv", Convolution::lower);
        keepingType("Gemm", Dense::gemm);
        keepingType("MatMul", op -> op.formula("x @ y", op.input(0), op.input(1)));
        keepingType("MaxPool", Pooling::max);
        RULES.put("GRU", Recurrence::gru);
        RULES.put("LSTM", Recurrence::lstm);
        RULES.put("RNN", Recurrence::plain);

        single("Expand", Reshaping::expand);
        single("Flatten", Reshaping::flatten);
        single("Identity", op -> op.input(0));
        single("Reshape", Reshaping::reshape);
        single("Squeeze", Reshaping::squeeze);
        single("Transpose", Reshaping::transpose);
        single("Unsqueeze", Reshaping::unsqueeze);

        single("Concat", Selection::concat);
        single("Gather", Selection::gather);
        single("Pad", Selection::pad);
        single("Trilu", Selection::triangle);
        RULES.put("Slice", Selection::slice);
        RULES.put("Split", Selection::split);

        single("Size", op -> Node.ofLong(DType.I64, op.input(0).type().size()));
        RULES.put("Constant", Literals::constant);
        RULES.put("ConstantOfShape", Literals::filled);
        RULES.put("Dropout", Pointwise::dropout);
        RULES.put("If", op -> op.branch(op.constant(0).getLong(0) != 0 ? "then_branch" : "else_branch"));
        RULES.put("Range", Literals::range);
        RULES.put("Shape", Literals::shape);
    }

    private Operators() {}

    /** The names of the operators behind some of a model's outputs that are not imported. */
    public static SortedSet<String> uncovered(ModelFile model, Collection<String> outputs) {
        GraphProto used = GraphProto.newBuilder()
                .addAllNode(ModelFile.nodesBehind(model.graph(), outputs))
                .build();
        return ModelFile.allNodes(used)
                .filter(node -> of(node, model.opset()).isEmpty())
                .map(node -> name(node) + (of(node, OLDEST_OPSET).isEmpty() ? "" : " before opset " + OLDEST_OPSET))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    static Optional<Rule> of(NodeProto node, int opset) {
        return Optional.ofNullable(RULES.get(node.getOpType()))
                .filter(_ -> ModelFile.isStandard(node.getDomain())
                        && (opset >= OLDEST_OPSET || AGELESS.contains(node.getOpType())));
    }

    static String name(NodeProto node) {
        return Messages.shorten(
                (ModelFile.isStandard(node.getDomain()) ? "" : node.getDomain() + ".") + node.getOpType(), 80);
    }

    private static void single(String name, Function<Operation, Node> rule) {
        RULES.put(name, op -> List.of(rule.apply(op)));
    }

    /** Arithmetic widens the narrow types, whereas ONNX gives a result of its first input's type. */
    private static void keepingType(String name, Function<Operation, Node> rule) {
        single(name, op -> Layout.cast(rule.apply(op), op.input(0).element()));
    }

    private static void formula(String name, String text) {
        keepingType(name, op -> op.elementwise(text, op.inputs().toArray(Node[]::new)));
    }

    private static void condition(String name, String text) {
        single(name, op -> op.elementwise(text, op.inputs().toArray(Node[]::new)));
    }
}
