package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;

/** Types an expression and turns it into IR nodes. */
public final class Lowering {
    /** A value, and for each fault that it can have, a scalar bool that holds in the rows which have it. */
    public record Lowered(Node node, Map<Fault, Node> faults) {}

    private static final int MAX_DEPTH = 400;
    private static final Map<String, Double> BUILT_IN =
            Map.of("pi", Math.PI, "nan", Double.NaN, "inf", Double.POSITIVE_INFINITY);

    private final Map<String, Node> columns;
    private final Map<String, Tensor> constants;
    private final IdentityHashMap<Expr, Value> lowered = new IdentityHashMap<>();

    private Lowering(Map<String, Node> columns, Map<String, Tensor> constants) {
        this.columns = columns;
        this.constants = constants;
    }

    public static Lowered lower(Expr expr, Map<String, Node> columns, Map<String, Tensor> constants) {
        Value value = new Lowering(columns, constants).value(expr, 0);
        return new Lowered(value.node(), value.faults().perRow().toMap());
    }

    /** The columns of a row as a program's inputs. */
    public static SequencedMap<String, Node> inputs(Schema schema) {
        SequencedMap<String, Node> inputs = new LinkedHashMap<>();
        schema.names().forEach(name -> inputs.put(name, Node.input(inputs.size(), schema.type(name))));
        return inputs;
    }

    private Value value(Expr expr, int depth) {
        if (depth > MAX_DEPTH) {
            throw new PipelineException(
                    "the expression chains more than " + MAX_DEPTH + " operations; split it over several entries");
        }
        Value value = lowered.get(expr);
        if (value == null) {
            value = switch (expr) {
                case Expr.Name name -> name(name.name());
                case Expr.Literal literal ->
                    new Value(Node.constant(literal.value()), literal.weak(), new Faults(true));
                case Expr.Call call -> call(call, depth);
            };
            lowered.put(expr, value);
        }
        return value;
    }

    private Value call(Expr.Call call, int depth) {
        lowerOperands(call, depth);
        return Functions.lower(call, operand -> value(operand, depth + 1));
    }

    /** Operands go first, so that a mistake in one is not blamed on every call around it. */
    private void lowerOperands(Expr.Call call, int depth) {
        List<Expr> operands = new ArrayList<>(call.arguments());
        operands.addAll(call.keywords().values());
        for (Expr operand : operands) {
            if (operand instanceof Expr.Call syntax
                    && (Syntax.is(syntax, Syntax.LIST) || Syntax.isAxisSubscript(syntax))
                    && depth < MAX_DEPTH) {
                lowerOperands(syntax, depth + 1);
            } else {
                value(operand, depth + 1);
            }
        }
    }

    private Value name(String name) {
        Node column = columns.get(name);
        Tensor constant = constants.get(name);
        if (column != null && constant != null) {
            throw new PipelineException(Messages.quote(name) + " is both a column and a constant; rename one of them");
        }
        if (column != null) {
            return Value.of(column);
        }
        if (constant != null) {
            return Value.of(Node.constant(constant));
        }
        Double builtIn = BUILT_IN.get(name);
        if (builtIn == null) {
            throw Messages.unknown(
                    "column",
                    name,
                    Stream.concat(columns.keySet().stream(), constants.keySet().stream())
                            .filter(known -> !known.startsWith(Schema.HIDDEN))
                            .toList());
        }
        return new Value(Node.ofDouble(DType.F64, builtIn), true, new Faults(true));
    }
}
