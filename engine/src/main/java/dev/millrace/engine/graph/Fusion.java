package dev.millrace.engine.graph;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Lowering;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers maps, filters and selects into IR nodes over one input row. Nothing branches: every expression is computed
 * for every row, and two flags say afterwards which rows stay and which have failed.
 */
public final class Fusion {
    /**
     * One way in which a row can fail.
     *
     * @param step the position of the step in the chain
     * @param inputs the columns that the expression reads
     */
    public record Check(int step, String reason, Node fails, Map<String, Node> inputs) {}

    private final List<Check> checks = new ArrayList<>();
    private SequencedMap<String, Node> columns;
    private @Nullable Node passes;
    private int step;

    public Fusion(Schema input) {
        columns = Lowering.inputs(input);
    }

    public static Fusion of(Schema input, List<RowStep> steps) {
        Fusion chain = new Fusion(input);
        for (RowStep next : steps) {
            next.fuse(chain);
            chain.step++;
        }
        return chain;
    }

    void compute(RowStep.Entry entry, Map<String, Tensor> constants) {
        columns.put(entry.column(), lower(entry, constants));
    }

    void model(RowStep.Model model) {
        SequencedMap<String, Node> inputs = new LinkedHashMap<>();
        model.inputs().forEach(entry -> inputs.put(entry.column(), lower(entry, model.constants())));
        List<Node> values = List.copyOf(inputs.values());
        Iterator<Node> results = Program.of(
                        Stream.concat(model.outputs().values().stream(), model.faults().values().stream())
                                .toList())
                .rewrite(node -> node.op() instanceof Op.Input(int position) ? values.get(position) : node)
                .outputs()
                .iterator();
        model.outputs().keySet().forEach(name -> columns.put(name, results.next()));
        model.faults().keySet().forEach(reason -> check(reason, results.next(), inputs));
    }

    private Node lower(RowStep.Entry entry, Map<String, Tensor> constants) {
        String name = entry.column().replace(Schema.HIDDEN, "");
        try {
            return lower(entry.value(), constants, " in " + Messages.quote(name));
        } catch (PipelineException problem) {
            throw new PipelineException("computing " + Messages.quote(name) + ": " + problem.getMessage())
                    .near(entry.line());
        }
    }

    void filter(Expr condition, Map<String, Tensor> constants) {
        Node test = lower(condition, constants, " in the condition");
        if (!test.type().equals(Type.of(DType.BOOL))) {
            throw new PipelineException("a filter needs a scalar bool, not " + test.type()
                    + (test.element() == DType.BOOL ? "; use any() or all()" : ""));
        }
        passes = passes == null ? test : passes.and(test);
    }

    void select(List<String> names) {
        SequencedMap<String, Node> kept = new LinkedHashMap<>();
        schema().select(names).names().forEach(name -> kept.put(name, column(name)));
        if (columns.containsKey(Schema.TIME)) {
            kept.put(Schema.TIME, column(Schema.TIME));
        }
        columns = kept;
    }

    private Node lower(Expr expr, Map<String, Tensor> constants, String where) {
        Lowering.Lowered lowered = Lowering.lower(expr, columns, constants);
        lowered.faults().forEach((fault, mask) -> {
            Map<String, Node> inputs = new LinkedHashMap<>();
            expr.names().stream().filter(columns::containsKey).forEach(name -> inputs.put(name, column(name)));
            check(fault.reason() + where, mask, inputs);
        });
        return lowered.node();
    }

    private void check(String reason, Node fails, Map<String, Node> inputs) {
        checks.add(new Check(step, reason, passes == null ? fails : passes.and(fails), inputs));
    }

    public Schema schema() {
        SequencedMap<String, Type> types = new LinkedHashMap<>();
        columns.forEach((name, node) -> types.put(name, node.type()));
        return new Schema(types);
    }

    public Node column(String name) {
        return requireNonNull(columns.get(name));
    }

    /** Holds in the rows that pass every filter; empty where there is no filter. */
    public Optional<Node> passes() {
        return Optional.ofNullable(passes);
    }

    /** Holds in the bad rows; empty where no row can be bad. */
    public Optional<Node> fails() {
        return checks.stream().map(Check::fails).reduce(Node::or);
    }

    /** In the order that a row meets them. */
    public List<Check> checks() {
        return List.copyOf(checks);
    }
}
