package dev.millrace.operators.core.aggregate;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Steps;
import dev.millrace.engine.device.Update;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.state.Words;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Built-in folds over one number of elements, which share a generated loop for each operation. */
final class CompiledFolds implements Folder {
    /** The JIT compiler stops inlining in a loop over more words of state. */
    private static final int MOST_WORDS = 8;

    private final List<Part> parts;
    private final long cellBytes;
    private final boolean ordersByTime;
    private final Device device;
    private final Map<Operation, Update.Compiled> loops = new EnumMap<>(Operation.class);

    private CompiledFolds(List<Part> parts, long cellBytes, boolean ordersByTime, Device device) {
        this.parts = parts;
        this.cellBytes = cellBytes;
        this.ordersByTime = ordersByTime;
        this.device = device;
    }

    /** Scalars share loops, as finding their cell is much of the work. */
    static List<CompiledFolds> of(List<Part> parts, long cellBytes, boolean ordersByTime, Device device) {
        List<List<Part>> groups = new ArrayList<>();
        for (Part part : parts) {
            boolean joins = !groups.isEmpty()
                    && part.measure().elements() == 1
                    && groups.getLast().getFirst().measure().elements() == 1
                    && part.end() - groups.getLast().getFirst().offset() <= MOST_WORDS;
            if (!joins) {
                groups.add(new ArrayList<>());
            }
            groups.getLast().add(part);
        }
        return groups.stream()
                .map(group -> new CompiledFolds(group, cellBytes, ordersByTime, device))
                .toList();
    }

    private static Measure.Folded folded(Part part) {
        return (Measure.Folded) part.measure().method();
    }

    @Override
    public void blank(long cell) {
        for (Part part : parts) {
            List<Node> empty = folded(part).fold().empty();
            for (int word = 0; word < empty.size(); word++) {
                long bits = requireNonNull(empty.get(word).uniform()).data().get(JAVA_LONG_UNALIGNED, 0);
                for (int element = 0; element < part.measure().elements(); element++) {
                    Words.write(cell + part.word(word, element), bits);
                }
            }
        }
    }

    @Override
    public void run(Operation operation, long[] addresses, Steps steps) {
        Update.Compiled loop = loops.get(operation);
        if (loop == null) {
            loop = device.compile(new Tracer().trace(operation));
            loops.put(operation, loop);
        }
        loop.run(addresses, steps);
    }

    /** Applies an operation to nodes, and notes what it reads and writes. */
    private final class Tracer implements Operation.States<List<Node>> {
        private final List<Update.Place> inputs = new ArrayList<>();
        private final List<Update.Place> outputs = new ArrayList<>();
        private final List<Node> values = new ArrayList<>();
        private Part part = parts.getFirst();

        Update trace(Operation operation) {
            for (Part next : parts) {
                part = next;
                operation.apply(this);
            }
            return new Update(Program.of(values), part.measure().elements(), inputs, outputs);
        }

        @Override
        public List<Node> load(int list) {
            List<Node> empty = folded(part).fold().empty();
            return IntStream.range(0, empty.size())
                    .mapToObj(word -> read(inCell(list, word), empty.get(word).element()))
                    .toList();
        }

        @Override
        public List<Node> row() {
            Type type = part.measure().type();
            Node order = ordersByTime
                    ? read(new Update.Place(new Update.Operand(Part.TIMES, Steps.ROWS, Long.BYTES), 0, true), DType.I64)
                    : Node.ofLong(DType.I64, 0);
            return folded(part).fold().of(read(inColumn(part.values(), type), Encoding.carrier(type.element())), order);
        }

        @Override
        public List<Node> addRow(List<Node> state) {
            return merge(state, row());
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            return folded(part).fold().merge(earlier, later);
        }

        @Override
        public List<Node> store(int list, List<Node> state) {
            for (int word = 0; word < state.size(); word++) {
                write(inCell(list, word), state.get(word));
            }
            return state;
        }

        @Override
        public void report(List<Node> state) {
            List<Measure.Reading> readings = part.measure().readings();
            for (int i = 0; i < readings.size(); i++) {
                write(
                        inColumn(part.results(i), readings.get(i).type()),
                        folded(part).finishes().get(i).of(state));
            }
        }

        private Update.Place inCell(int list, int word) {
            return new Update.Place(
                    new Update.Operand(Part.CELLS, list, cellBytes), part.word(word, 0) * Long.BYTES, false);
        }

        private static Update.Place inColumn(int position, Type type) {
            return new Update.Place(new Update.Operand(position, Steps.ROWS, type.bytes()), 0, false);
        }

        private Node read(Update.Place place, DType type) {
            if (!inputs.contains(place)) {
                inputs.add(place);
            }
            return Node.input(inputs.indexOf(place), Type.of(type));
        }

        private void write(Update.Place place, Node value) {
            outputs.add(place);
            values.add(value);
        }
    }
}
