package dev.millrace.engine.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchemaTest {
    @Test
    void theWidestSchemaCanBeDeclared() {
        Map<String, String> types = new LinkedHashMap<>();
        IntStream.range(0, Schema.MAX_COLUMNS).forEach(i -> types.put("c" + i, "f32"));
        assertThat(Schema.declared(Options.of(types)).names()).isEqualTo(List.copyOf(types.keySet()));
    }
}
