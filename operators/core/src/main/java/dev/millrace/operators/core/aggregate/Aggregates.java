package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A step's {@code compute}, taken apart into three: a map that computes the arguments, the measures that an operator
 * keeps, and a map that names and checks the results.
 */
public final class Aggregates {
    final Measures measures;

    private final Schema input;
    private final Map<String, Tensor> constants;
    private final boolean rolling;
    private final AggregateFunctions functions;
    private final List<RowStep.Entry> results = new ArrayList<>();

    public Aggregates(List<Computed> entries, Schema input, Map<String, Tensor> constants, boolean rolling) {
        this.input = input;
        this.constants = constants;
        this.rolling = rolling;
        measures = new Measures(input, constants);
        functions = new AggregateFunctions(measures, constants, rolling);
        for (Computed entry : entries) {
            try {
                Aggregator custom = entry.custom();
                results.add(new RowStep.Entry(
                        entry.column(),
                        custom == null ? formula(entry.expression()) : functions.custom(custom, entry.expression()),
                        null));
            } catch (PipelineException problem) {
                throw new PipelineException(
                        "computing " + Messages.quote(entry.column()) + ": " + problem.getMessage());
            }
        }
    }

    /** Outside its aggregates, an entry may use the entries before it, and in a rolling step the row's columns. */
    private Expr formula(Expr entry) {
        Formula formula = new Formula(entry, functions.names(), call -> functions.lower(new AggregateCall(call)));
        Set<String> earlier = results.stream().map(RowStep.Entry::column).collect(Collectors.toSet());
        if (!formula.hasAggregate() && Collections.disjoint(formula.outerNames, earlier)) {
            throw entry instanceof Expr.Call call && call.function().matches("\\w+")
                    ? Messages.unknown("aggregate", call.function(), functions.names())
                    : new PipelineException("it has no aggregate, such as mean(x) or last(x)");
        }
        for (String name : formula.outerNames) {
            if (input.has(name) && earlier.contains(name)) {
                throw new PipelineException(
                        Messages.quote(name) + " could be the column or the entry above; give that entry another name");
            }
            if (input.has(name) && !rolling) {
                throw new PipelineException("a window has many rows, so " + Messages.quote(name)
                        + " must be inside an aggregate, such as last");
            }
        }
        return formula.expression;
    }

    /** The step before the operator. */
    public Step before() {
        return new RowStep.Compute(measures.arguments(), constants);
    }

    /** The step after the operator. */
    public Step after() {
        return new RowStep.Compute(List.copyOf(results), constants);
    }

    /** The inputs of the measures from which a wanted column is read. */
    public List<String> needs(Set<String> wanted) {
        return measures.all()
                .filter(measure -> measure.readings().stream().anyMatch(reading -> wanted.contains(reading.column())))
                .map(Measure::input)
                .toList();
    }

    /** See {@link Step#lineage}. */
    public Map<String, String> lineage() {
        Map<String, String> inputs = new HashMap<>();
        measures.all()
                .forEach(measure ->
                        measure.readings().forEach(reading -> inputs.put(reading.column(), measure.input())));
        return inputs;
    }

    /** Adds the operator's result columns. */
    public Schema addResults(Schema to, Schema pruned) {
        Schema all = to;
        for (Measure measure : measures.live(pruned)) {
            for (Measure.Reading reading : measure.readings()) {
                all = all.with(reading.column(), reading.type());
            }
        }
        return all;
    }

    /** See {@link Step#stateLayout}. */
    public String layout(Schema pruned) {
        return measures.layout(pruned);
    }
}
