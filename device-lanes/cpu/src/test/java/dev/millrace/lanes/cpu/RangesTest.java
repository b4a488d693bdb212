package dev.millrace.lanes.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RangesTest {
    private static final Schema SCHEMA = Schema.of("x", "f32[19]").with("byte", "u8[19]");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tanh(x)                                | 2
            tanh(clip(x, -2, 2) * 4)               | 2
            tanh(clip(x, -2, 2) * 400)             | 4
            tanh(relu(x))                          | 2
            tanh(relu(x) * x)                      | 3
            tanh(1 / clip(x, -2, 2))               | 4
            tanh(relu(x) - relu(x * 3))            | 4
            tanh(f32(byte) / 255 - 0.5)            | 0
            maximum(x, f32(-1) / 0)                | 0
            maximum(x[::-1], f32(-1) / 0)          | 0
            relu(clip(x, 1, 2) - clip(x, 0, 1))    | 4
            relu(clip(x, 1, 2) - clip(x, 0, 1.5))  | 5
            """)
    void dropsOnlyTheBoundsThatCannotBePassed(String expression, int boundsLeft) {
        Program program = Substitutes.withArithmetic(Kernels.program(expression, SCHEMA, Map.of()));
        assertThat(program.nodes())
                .filteredOn(node -> node.op().equals(new Op.Elementwise(Fn.SELECT)))
                .hasSize(boundsLeft);
        Kernels.assertAgree(expression, SCHEMA, Map.of(), Kernels.rows(SCHEMA, 20, true, new Random(1)), 1e-5);
    }
}
