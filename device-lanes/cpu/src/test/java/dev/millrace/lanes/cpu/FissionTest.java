package dev.millrace.lanes.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.millrace.engine.data.Schema;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class FissionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            f32       | log(exp(x) + 1)
            f32[33]   | x * tanh(log1p(exp(x)))
            f32[2100] | sum(tanh(x) ** 2)
            f64[37]   | u8(abs(x))
            i64       | i8(x * 15)
            """)
    void keepsResultsAndBadRows(String type, String expression) {
        Schema schema = Schema.of("x", type);
        Kernels.assertAgree(expression, schema, Map.of(), Kernels.rows(schema, 21, true, new Random(1)), 1e-5);
    }

    @Test
    void splitsOnlyALongChain() {
        assumeTrue(Simd.HAS_FEW_REGISTERS, "other processors keep one loop");
        assertThat(passes("log(exp(x) + 1)")).isEqualTo(passes("log(x + 1)") + 1);
    }

    private static int passes(String expression) {
        return new CpuKernel(Kernels.program(expression, Schema.of("x", "f32[64]"), Map.of()), Kernels.SCALAR)
                .passes.size();
    }
}
