package dev.millrace.lanes.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Arithmetic;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The error bounds that docs/expressions.md states, over a million floats spread evenly through all bit patterns. */
class ApproximationsTest {
    private static final int COUNT = 1 << 20;
    private static final Schema SCHEMA = Schema.of("x", Type.of(DType.F32, COUNT));
    private static final Tensor INPUT =
            Tensor.ofDoubles(SCHEMA.type(0), i -> Float.intBitsToFloat(i * 4096 + (i * 2731 & 4095) * (i & 1)));

    static Stream<Arguments> functions() {
        return Stream.of(
                bound("exp", 1.5, Math::exp),
                bound("log", 1.5, Math::log),
                bound("log1p", 2, Math::log1p),
                bound("log10", 4, Math::log10),
                bound("log2", 4, x -> Math.log(x) / Math.log(2)),
                bound("sin", 0.6, Math::sin),
                bound("cos", 0.6, Math::cos),
                bound("tanh", 7, Math::tanh),
                bound("erf", 7, Arithmetic::erf),
                bound("round", 0, Math::rint),
                bound("floor", 0, Math::floor),
                bound("ceil", 0, Math::ceil));
    }

    private static Arguments bound(String function, double ulps, DoubleUnaryOperator exact) {
        return Arguments.of(function, ulps, exact);
    }

    private static Tensor apply(String function) {
        return Kernels.run(
                        Kernels.program(function + "(x)", SCHEMA, Map.of()),
                        Kernels.SCALAR,
                        SCHEMA,
                        List.of(List.of(INPUT)))
                .getFirst()
                .getLast();
    }

    @ParameterizedTest
    @MethodSource("functions")
    void staysWithinItsUnitsInTheLastPlace(String function, double ulps, DoubleUnaryOperator exact) {
        Tensor result = apply(function);
        double worst = 0;
        for (int i = 0; i < COUNT; i++) {
            double expected = exact.applyAsDouble(INPUT.getDouble(i));
            if (Float.compare((float) expected, (float) result.getDouble(i)) != 0) {
                worst = Math.max(worst, Math.abs(result.getDouble(i) - expected) / Math.ulp((float) expected));
            }
        }
        assertThat(worst).isLessThanOrEqualTo(ulps);
    }

    @Test
    void composedActivationsStayWithinTheirAbsoluteError() {
        Tensor sigmoid = apply("sigmoid");
        Tensor gelu = apply("gelu");
        IntStream finite = IntStream.range(0, COUNT).filter(i -> Double.isFinite(INPUT.getDouble(i)));
        assertThat(finite.filter(i -> {
                            double x = INPUT.getDouble(i);
                            return !(Math.abs(sigmoid.getDouble(i) - 1 / (1 + Math.exp(-x))) <= 1.2e-7
                                    && Math.abs(gelu.getDouble(i) - x / 2 * (1 + Arithmetic.erf(x / Math.sqrt(2))))
                                            <= 3e-7 * Math.abs(x) + Float.MIN_NORMAL);
                        })
                        .count())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tanh", "erf"})
    void saturatesAtExactlyOne(String function) {
        Tensor result = apply(function);
        assertThat(IntStream.range(0, COUNT)
                        .mapToDouble(result::getDouble)
                        .filter(Double::isFinite)
                        .max())
                .hasValue(1);
    }
}
