package dev.millrace.operators.onnx;

import dev.millrace.engine.expr.Expr;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What the user has connected to a model.
 *
 * @param outputs the model's output for each column
 * @param state the model's output for each input that it feeds
 */
record Wiring(Map<String, Expr> inputs, Map<String, String> outputs, Map<String, String> state, List<String> keys) {
    static final Wiring NONE = new Wiring(Map.of(), Map.of(), Map.of(), List.of());

    Wiring withInput(String input, Expr value) {
        return new Wiring(with(inputs, input, value), outputs, state, keys);
    }

    Wiring withOutput(String column, String output) {
        return new Wiring(inputs, with(outputs, column, output), state, keys);
    }

    Wiring withState(String input, String output) {
        return new Wiring(inputs, outputs, with(state, input, output), keys);
    }

    Wiring withKeys(List<String> columns) {
        return new Wiring(inputs, outputs, state, columns);
    }

    private static <V> Map<String, V> with(Map<String, V> entries, String key, V value) {
        Map<String, V> more = new LinkedHashMap<>(entries);
        more.put(key, value);
        return more;
    }
}
