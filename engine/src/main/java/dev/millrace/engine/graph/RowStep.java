package dev.millrace.engine.graph;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Origin;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.model.ModelStep;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The steps that are made of expressions alone, and so fuse into one kernel. */
public sealed interface RowStep extends Step {
    /** Adds this step to a chain. */
    void fuse(Fusion chain);

    @Override
    default Schema schema(List<Schema> inputs) {
        Fusion chain = new Fusion(inputs.getFirst());
        fuse(chain);
        return chain.schema();
    }

    /** This step without the work that no wanted column needs. */
    RowStep prune(Set<String> wanted);

    /** One column of a map, with its own line where that is known. */
    record Entry(String column, Expr value, @Nullable Origin line) {}

    /** Adds or replaces columns; a later entry sees an earlier one. */
    record Compute(List<Entry> entries, Map<String, Tensor> constants) implements RowStep {

        @Override
        public void fuse(Fusion chain) {
            entries.forEach(entry -> chain.compute(entry, constants));
        }

        @Override
        public RowStep prune(Set<String> wanted) {
            return new Compute(live(new HashSet<>(wanted)), constants);
        }

        @Override
        public Set<String> needs(Schema input, Set<String> wanted) {
            Set<String> needed = new HashSet<>(wanted);
            live(needed);
            return needed;
        }

        /** The entries that matter. Turns the set of wanted columns into that of the needed ones. */
        private List<Entry> live(Set<String> columns) {
            List<Entry> live = new ArrayList<>();
            for (Entry entry : entries.reversed()) {
                if (columns.remove(entry.column())) {
                    columns.addAll(entry.value().names());
                    live.add(entry);
                }
            }
            return List.copyOf(live.reversed());
        }
    }

    /**
     * Adds the columns of a model that was imported into the IR. Its nodes read the {@code inputs} by position.
     *
     * @param faults by reason, a scalar bool that holds in the rows which the model cannot take
     */
    record Model(
            List<Entry> inputs,
            Map<String, Tensor> constants,
            SequencedMap<String, Node> outputs,
            Map<String, Node> faults,
            String runtime)
            implements RowStep, ModelStep {
        @Override
        public void fuse(Fusion chain) {
            chain.model(this);
        }

        @Override
        public RowStep prune(Set<String> wanted) {
            SequencedMap<String, Node> kept = new LinkedHashMap<>(outputs);
            kept.keySet().retainAll(wanted);
            return kept.isEmpty()
                    ? new Compute(List.of(), constants)
                    : new Model(inputs, constants, kept, faults, runtime);
        }

        @Override
        public Set<String> needs(Schema input, Set<String> wanted) {
            Set<String> needed = new HashSet<>(wanted);
            if (needed.removeAll(outputs.keySet())) {
                inputs.forEach(entry -> needed.addAll(entry.value().names()));
            }
            return needed;
        }
    }

    record Filter(Expr condition, Map<String, Tensor> constants) implements RowStep {

        @Override
        public void fuse(Fusion chain) {
            chain.filter(condition, constants);
        }

        @Override
        public RowStep prune(Set<String> wanted) {
            return this;
        }

        @Override
        public Set<String> needs(Schema input, Set<String> wanted) {
            return Step.union(wanted, condition.names());
        }
    }

    record Select(List<String> names) implements RowStep {

        @Override
        public void fuse(Fusion chain) {
            chain.select(names);
        }

        @Override
        public RowStep prune(Set<String> wanted) {
            return new Select(names.stream().filter(wanted::contains).toList());
        }

        @Override
        public Set<String> needs(Schema input, Set<String> wanted) {
            return wanted;
        }
    }
}
