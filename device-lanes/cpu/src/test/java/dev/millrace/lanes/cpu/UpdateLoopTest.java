package dev.millrace.lanes.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Steps;
import dev.millrace.engine.device.Update;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpdateLoopTest {
    private static final int CELLS = 3;
    private static final int ROWS = 20;

    /** Each step scales a cell by its row's one factor, adds the row to it, and reports what the cell held before. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 8, 13, 67})
    void eachStepSeesTheOnesBeforeIt(int elements) {
        Random random = new Random(elements);
        int[] cellOfRow = random.ints(ROWS, 0, CELLS).toArray();
        double[] factors = random.doubles(ROWS).toArray();
        float[] values = new float[ROWS * elements];
        double[] cells = new double[CELLS * elements];
        float[] reports = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat();
            int at = cellOfRow[i / elements] * elements + i % elements;
            reports[i] = (float) cells[at];
            cells[at] = cells[at] * factors[i / elements] + values[i];
        }

        for (Routines form : List.of(Kernels.SCALAR, Kernels.VECTOR)) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment state = arena.allocate(JAVA_DOUBLE, cells.length);
                MemorySegment reported = arena.allocate(JAVA_FLOAT, values.length);
                long[] origins = {
                    state.address(),
                    arena.allocateFrom(JAVA_FLOAT, values).address(),
                    arena.allocateFrom(JAVA_DOUBLE, factors).address(),
                    reported.address()
                };
                Update.Compiled loop = UpdateLoop.compile(update(elements), form);
                loop.run(origins, new Steps(1).count(7).list(0, cellOfRow, 0));
                loop.run(origins, new Steps(1).count(ROWS - 7).firstRow(7).list(0, cellOfRow, 7));

                assertThat(state.toArray(JAVA_DOUBLE)).containsExactly(cells);
                assertThat(reported.toArray(JAVA_FLOAT)).containsExactly(reports);
            }
        }
    }

    private static Update update(int elements) {
        Update.Place cell = place(0, 0, elements * Double.BYTES, false);
        Node held = Node.input(0, Type.of(DType.F64));
        Node next = held.mul(Node.input(2, Type.of(DType.F64)))
                .add(Node.input(1, Type.of(DType.F32)).cast(DType.F64));
        return new Update(
                Program.of(List.of(next, held.cast(DType.F32))),
                elements,
                List.of(
                        cell,
                        place(1, Steps.ROWS, elements * Float.BYTES, false),
                        place(2, Steps.ROWS, Double.BYTES, true)),
                List.of(cell, place(3, Steps.ROWS, elements * Float.BYTES, false)));
    }

    private static Update.Place place(int origin, int list, int recordBytes, boolean isShared) {
        return new Update.Place(new Update.Operand(origin, list, recordBytes), 0, isShared);
    }
}
