package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.expr.Expr;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The Java spelling of an expression means what its text does. */
class ExpressionsTest {
    private static final Expr X = Expressions.col("x");
    private static final Expr Y = Expressions.col("y");
    private static final Map<String, String> NAMES = Map.of("variance", "var", "powerSpectrum", "power_spectrum");
    private static final Map<String, String> OPERATORS = Map.ofEntries(
            Map.entry("add", "+"),
            Map.entry("sub", "-"),
            Map.entry("mul", "*"),
            Map.entry("div", "/"),
            Map.entry("floorDiv", "//"),
            Map.entry("mod", "%"),
            Map.entry("pow", "**"),
            Map.entry("matmul", "@"),
            Map.entry("lt", "<"),
            Map.entry("le", "<="),
            Map.entry("gt", ">"),
            Map.entry("ge", ">="),
            Map.entry("eq", "=="),
            Map.entry("ne", "!="),
            Map.entry("and", "and"),
            Map.entry("or", "or"));

    @Test
    void functionsOfExpressionsHaveTheirOwnNames() throws ReflectiveOperationException {
        List<Method> functions = Stream.of(Expressions.class.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers())
                        && Stream.of(method.getParameterTypes()).allMatch(Expr.class::equals))
                .toList();

        assertThat(functions).hasSizeGreaterThan(40);
        for (Method function : functions) {
            List<String> names = List.of("x", "y", "z").subList(0, function.getParameterCount());
            assertThat(function.invoke(
                            null, names.stream().map(Expressions::col).toArray()))
                    .isEqualTo(Expr.parse(NAMES.getOrDefault(function.getName(), function.getName()) + "("
                            + String.join(", ", names) + ")"));
        }
    }

    @Test
    void operatorsTakeEachKindOfOperand() throws ReflectiveOperationException {
        Map<Class<?>, Object> operands = Map.of(Expr.class, Y, long.class, 2L, double.class, 0.5, String.class, "a");
        Map<Class<?>, String> texts =
                Map.of(Expr.class, "y", long.class, "2", double.class, "0.5", String.class, "'a'");
        List<Method> operators = Stream.of(Expr.class.getDeclaredMethods())
                .filter(method -> OPERATORS.containsKey(method.getName()))
                .toList();

        assertThat(operators).hasSizeGreaterThan(40);
        for (Method operator : operators) {
            Class<?> kind = operator.getParameterTypes()[0];
            assertThat(operator.invoke(X, operands.get(kind)))
                    .isEqualTo(Expr.parse("x " + OPERATORS.get(operator.getName()) + " " + texts.get(kind)));
        }
    }

    static Stream<Arguments> withOtherArguments() {
        return Stream.of(
                Arguments.of(Expressions.clip(X, 1, 2), "clip(x, 1, 2)"),
                Arguments.of(Expressions.rfft(X, 8), "rfft(x, n=8)"),
                Arguments.of(Expressions.powerSpectrum(X, 8), "power_spectrum(x, n=8)"),
                Arguments.of(Expressions.reshape(X, 2, 3), "reshape(x, [2, 3])"),
                Arguments.of(Expressions.transpose(X, 1, 0), "transpose(x, [1, 0])"),
                Arguments.of(Expressions.concat(X, Y).axis(1), "concat([x, y], axis=1)"),
                Arguments.of(Expressions.lag(X, 2, Y), "lag(x, 2, y)"),
                Arguments.of(Expressions.ewma(X, 0.5), "ewma(x, 0.5)"),
                Arguments.of(Expressions.resize(X, 4, 6), "resize(x, [4, 6])"),
                Arguments.of(Expressions.topk(X, 3), "topk(x, 3)"),
                Arguments.of(Expressions.argtopk(X, 3), "argtopk(x, 3)"),
                Arguments.of(Expressions.mel(8000, 256, 20), "mel(8000.0, 256, 20)"),
                Arguments.of(Expressions.butter(2, 5, "lowpass", 100), "butter(2, 5.0, 'lowpass', 100.0)"),
                Arguments.of(Expressions.butter(2, 5, 9, "bandpass", 100), "butter(2, [5.0, 9.0], 'bandpass', 100.0)"),
                Arguments.of(Expressions.nms(X, Y, 0.5, 7), "nms(x, y, 0.5, 7)"),
                Arguments.of(Expressions.hour(X, ZoneId.of("Asia/Tokyo")), "hour(x, 'Asia/Tokyo')"),
                Arguments.of(Expressions.dayOfWeek(X, ZoneId.of("UTC")), "dayofweek(x, 'UTC')"),
                Arguments.of(X.at(1, 2), "x[1, 2]"),
                Arguments.of(X.at(Y), "x[y]"),
                Arguments.of(X.slice(1, 4), "x[1:4]"),
                Arguments.of(X.in("a", "b"), "x in ['a', 'b']"));
    }

    @ParameterizedTest
    @MethodSource("withOtherArguments")
    void otherArgumentsKeepTheirPlaces(Expr built, String text) {
        assertThat(built).isEqualTo(Expr.parse(text));
    }
}
