package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class DevicesCommandTest {
    @Test
    void listsTheCpuWithItsRatesAndAccountsForCuda() {
        PrintStream screen = System.out;
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        System.setOut(new PrintStream(text, true, UTF_8));
        try {
            assertThat(Main.execute("devices")).isZero();
        } finally {
            System.setOut(screen);
        }
        assertThat(text.toString(UTF_8))
                .startsWith("cpu:0")
                .contains(" M/s")
                .containsPattern("(?m)^cuda(:0| is unusable: )");
    }
}
