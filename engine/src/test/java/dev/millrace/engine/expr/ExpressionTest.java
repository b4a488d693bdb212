package dev.millrace.engine.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What expressions mean, by values worked out from NumPy's rules. */
class ExpressionTest {
    private static final Map<String, Tensor> ROW = new LinkedHashMap<>();

    static {
        ROW.put("x", Tensor.of(new float[] {1, -2, 3, 0.5f}));
        ROW.put("m", Tensor.of(new double[] {1, 2, 3, 4, 5, 6}, 2, 3));
        ROW.put("cube", Tensor.ofLongs(Type.of(DType.I32, 2, 2, 3), i -> i));
        ROW.put("u", Tensor.ofLongs(Type.of(DType.U8, 2), i -> 200 + i));
        ROW.put("h", Tensor.ofDoubles(Type.of(DType.F16), _ -> 1.5));
        ROW.put("n", Tensor.ofLongs(Type.of(DType.I32), _ -> -7));
        ROW.put("big", Tensor.ofLongs(Type.of(DType.I64), _ -> Long.MAX_VALUE));
        ROW.put("zero", Tensor.ofLongs(Type.of(DType.I64), _ -> 0));
        ROW.put("t", Tensor.ofLongs(Type.of(DType.TIMESTAMP), _ -> 1_500_000_000L));
        ROW.put("never", Tensor.ofLongs(Type.of(DType.TIMESTAMP), _ -> Timestamps.MISSING));
        ROW.put("site name", Tensor.of("Oslo"));
    }

    /** The type and value, or the first fault. */
    private static String evaluate(String text) {
        SequencedMap<String, Type> types = new LinkedHashMap<>();
        ROW.forEach((name, value) -> types.put(name, value.type()));
        Lowering.Lowered lowered = Lowering.lower(Expr.parse(text), Lowering.inputs(new Schema(types)), Map.of());
        Function<Node, Tensor> value = Interpreter.evaluator(List.copyOf(ROW.values()));
        return lowered.faults().entrySet().stream()
                .filter(fault -> value.apply(fault.getValue()).getLong(0) != 0)
                .map(fault -> fault.getKey().name())
                .findFirst()
                .orElse(lowered.node().type() + " " + value.apply(lowered.node()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        -2 ** 2 + 2 ** 3 ** 2            | i64 508
        x * [0.5, 2, 1, 1]               | f32[4] [0.5, -4.0, 3.0, 0.5]
        u + u                            | i32[2] [400, 402]
        u * 0.5                          | f64[2] [100.0, 100.5]
        maximum(u, 201)                  | u8[2] [201, 201]
        maximum(u, 300)                  | i32[2] [300, 300]
        h * 2                            | f32 3.0
        n + x[0]                         | f64 -6.0
        n + 3000000000                   | i64 2999999993
        [n // 2, n % 2, n % -2]          | i32[3] [-4, 1, -1]
        [1 // 0.1, -1 % 3.0]             | f64[2] [9.0, 2.0]
        [1, -1, 0, 7.5] // -0.1          | f64[4] [-10.0, 9.0, -0.0, -75.0]
        [1, -1, inf, nan] // inf         | f64[4] [0.0, -1.0, NaN, NaN]
        [1, -1, 0, inf] // 0.0           | f64[4] [Infinity, -Infinity, NaN, Infinity]
        [inf, 1e300, -1e-300] // 1e100   | f64[3] [NaN, 1.0E200, -1.0]
        x // f32(0.1)                    | f32[4] [9.0, -20.0, 29.0, 4.0]
        round([0.5, 1.5, 2.5, -0.5])     | f64[4] [0.0, 2.0, 2.0, -0.0]
        floor(log10([1000.0, 1e15]))     | f64[2] [3.0, 15.0]
        sum(x > 0)                       | i64 3
        sum(x * arange(4)) / sum(x)      | f32 2.2
        mean(u)                          | f64 200.5
        var(m, axis=1, ddof=1)           | f64[2] [1.0, 1.0]
        argmax([1, nan, 9])              | i64 1
        argtopk([1, 3, 3, 2], 3)         | i64[3] [1, 2, 3]
        m[::-1, -1]                      | f64[2] [6.0, 3.0]
        m[..., None][0, [2, 0]]          | f64[2,1] [3.0, 1.0]
        cube[1, :, [2, 0, 1]]            | i32[3,2] [8, 11, 6, 9, 7, 10]
        cube[:, 1, [2, 0, 1]]            | i32[2,3] [5, 3, 4, 11, 9, 10]
        cube[1][:, [2, 0, 1]]            | i32[2,3] [8, 6, 7, 11, 9, 10]
        cube[1, :, zero]                 | i32[2] [6, 9]
        m[n + 6, 1]                      | f64 5.0
        m @ transpose(m)                 | f64[2,2] [14.0, 32.0, 32.0, 77.0]
        convolve([1, 2, 3], [1, 10])     | i64[2] [12, 23]
        round(power_spectrum(x), 3)      | f32[3] [6.25, 10.25, 30.25]
        resize(m, [1, 2])                | f64[1,2] [2.75, 4.25]
        -8 < n < 0 and n not in [1, 2]   | bool true
        'hot' if n > 0 else `site name`  | string 'Oslo'
        t - '1970-01-01T00:00:01Z'       | f64 0.5
        t + 1.25                         | timestamp 1970-01-01T00:00:02.750Z
        [never < t, never != t]          | bool[2] [false, true]
        never - t                        | f64 NaN
        median(m, axis=0)                | f64[3] [2.5, 3.5, 4.5]
        quantile(x, [0, 0.5])            | f64[2] [-2.0, 0.75]
        [median(x * nan), median(m / 0)] | f64[2] [NaN, Infinity]
        rfft(x, n=2)[:, 0]               | f32[2] [-1.0, 3.0]
        power_spectrum(x[:1], n=4)       | f32[3] [1.0, 1.0, 1.0]
        hour(never)                      | NO_TIME
        big + 1                          | OVERFLOW
        n * 1000000 * 1000               | OVERFLOW
        (-big - 1) // -1                 | OVERFLOW
        sum([big, 1])                    | OVERFLOW
        sum([big, 1, -1])                | i64 9223372036854775807
        cumsum([big, 1, -1])             | OVERFLOW
        cumsum([-big, -2, 5])            | OVERFLOW
        cumsum([big, -big, -big, -1])[2] | i64 -9223372036854775807
        n ** 12                          | OVERFLOW
        2 ** n                           | NEGATIVE_POWER
        n % zero                         | DIVISION_BY_ZERO
        i8(u)                            | CAST
        i64(x / 0)                       | CAST
        i64(never)                       | CAST
        u8(-0.9)                         | u8 0
        u8(-1.0)                         | CAST
        i16(f32(-32768.5))               | i16 -32768
        i32(f32(-2147483648))            | i32 -2147483648
        i32(f32(-2147483904))            | CAST
        i32(f64(-2147483648.5))          | i32 -2147483648
        i64(f64(-big))                   | i64 -9223372036854775808
        x[n]                             | INDEX
        where(zero != 0, 1 // zero, -1)  | i64 -1
        zero == 0 or 1 // zero > 0       | bool true
        where(x > 0, u8(x), 9)           | u8[4] [1, 9, 3, 0]
        """)
    void means(String expression, String expected) {
        assertThat(evaluate(expression)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        sqrt(abs(bgi))       | unknown column 'bgi'; did you mean 'big'?
        sqrtt(x)             | did you mean 'sqrt'?
        sum(x, axes=0)       | did you mean 'axis'?
        x + m                | [4] and [2,3] do not broadcast
        sum(x, axis=1)       | no axis 1
        x[4]                 | out of range
        x[2:2]               | takes nothing
        reshape(x, [3, -1])  | cannot reshape f32[4]
        m @ m                | f64[2,3] by f64[2,3]
        n > 0 & n < 3        | did you mean 'and'?
        `site name` * 2      | needs numbers
        `site name` > 9      | give its type in the source's schema
        t > 'yesterday'      | not an ISO 8601 time
        n and true           | needs a bool
        n + None             | in '+': None is not a value
        hann(n)              | known before the run
        quantile(x, 99)      | from 0 to 1
        butter(2, 50, fs=80) | below fs / 2
        nms(m, x, 0.5, 2)    | of the shape [n,4]
        hour(t, 'Mars')      | not a time zone
        (1 + 2               | expected ')'
        """)
    void refuses(String expression, String message) {
        assertThatThrownBy(() -> evaluate(expression))
                .isInstanceOf(PipelineException.class)
                .hasMessageContaining(message);
    }

    @Test
    void namesComeFromLeftToRight() {
        assertThat(Expr.parse("clip(a, min=b, max=c) + d").names()).containsExactly("a", "b", "c", "d");
    }

    @Test
    void theColumnsOfferedForAnUnknownOneAreShortAndCannotDriveATerminal() {
        Schema schema = Schema.of("\033[2J" + "a".repeat(10_000), "f32");
        assertThatThrownBy(() -> Lowering.lower(Expr.parse("x"), Lowering.inputs(schema), Map.of()))
                .hasMessage("unknown column 'x'; choose from  [2J" + "a".repeat(76) + "...");
    }

    @Test
    void refusesDepthThatWouldExhaustTheStack() {
        for (String deep : List.of(
                "(".repeat(50_000) + "1",
                "-".repeat(50_000) + "1",
                "n" + " + n".repeat(50_000),
                "[".repeat(150) + "1" + "]".repeat(150),
                "x" + "[:]".repeat(50_000))) {
            assertThatThrownBy(() -> evaluate(deep)).isInstanceOf(PipelineException.class);
        }
        assertThat(evaluate("n" + " + n".repeat(300))).isEqualTo("i32 -2107");
    }
}
