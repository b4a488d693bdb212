package dev.millrace.perf.recovery;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.graph.Connector;
import java.util.HashMap;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The client properties that a pipeline submitted to the service may set. */
class KafkaConfinementTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interceptor.classes | any.Class
            ssl.truststore.location | store.jks
            config.providers | env
            ssl.keystore.type | PKCS11
            sasl.jaas.config | some.other.LoginModule required username="a" password="b";
            """)
    void aSubmittedPipelineCannotNameClassesOrFiles(String key, String value) {
        Options options = Options.NONE.with("properties", Map.of(key, value));
        assertThatThrownBy(() -> Connector.named("kafka").checkConfined(options))
                .hasMessageContainingAll("may not set", key)
                .hasMessageNotContaining(value);
    }

    @Test
    void aSubmittedPipelineBringsItsOwnLogin() {
        Map<String, String> properties = new HashMap<>(Map.of("security.protocol", "sasl_ssl"));
        ThrowingCallable check =
                () -> Connector.named("kafka").checkConfined(Options.NONE.with("properties", properties));
        assertThatThrownBy(check).hasMessageContaining("the service's own login");
        properties.put(
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username='a' password='b';");
        assertThatThrownBy(check).hasMessageContaining("the service's own login");
        properties.put("sasl.mechanism", "PLAIN");
        assertThatCode(check).doesNotThrowAnyException();
    }
}
