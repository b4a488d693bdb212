package dev.millrace;

import static dev.millrace.Engines.count;
import static dev.millrace.Engines.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.test.StepVerifier;

class BadRowsTest {
    private static List<BadRow> rejectsOf(Flow flow, int batchRows) {
        CompletableFuture<List<BadRow>> rejects =
                flow.pipeline().rejects().collectList().toFuture();
        try (Millrace engine = Engines.with(3, batchRows)) {
            engine.flux(flow).blockLast();
        }
        return rejects.join();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 1000})
    void theRowsBeforeTheFirstBadOneArrive(int batchRows) {
        try (Millrace engine = Engines.with(3, batchRows)) {
            StepVerifier.create(engine.flux(
                            count(100)
                                    .filter("i != 1")
                                    .map("i", "12 // (i - 5) * (i - 50) // (i - 50)")
                                    .as("ratio"),
                            Long.class))
                    .expectNext(-3L, -4L, -6L, -12L)
                    .verifyErrorSatisfies(failure -> assertThat(failure)
                            .hasMessageContainingAll(
                                    "step 'ratio'", "generated row 5", "division by zero", "i = 5", "rejects"));
        }
    }

    @Test
    void whatIsNeverNeededNeverFails() {
        assertThat(rows(count(3).filter("i != 1").map("i", "1 // (i - 1)"))).containsExactly("-1", "1");
        assertThat(rows(count(2).map("unused", "1 // i")
                        .frame(Frames.of("i", 2))
                        .select("i")))
                .containsExactly("[0, 1]");
        assertThat(rows(count(100)
                        .map("i", "6 // (4 - i)")
                        .frame(Frames.of("i", 2))
                        .limit(2)))
                .containsExactly("[1, 2]", "[3, 6]");
    }

    @Test
    void aLaterFilterDoesNotExcuseARow() {
        assertThatThrownBy(() -> rows(count(3).map("q", "1 // i").filter("i > 0")))
                .isInstanceOf(RunException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 1000})
    void rejectsStopWhereALimitDoes(int batchRows) {
        assertThat(rejectsOf(count(1000).map("q", "1 // (i % 4)").limit(6), batchRows))
                .extracting(BadRow::position)
                .containsExactly(0L, 4L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void aRejectIsReportedOnceHoweverManyBranchesCarryIt(int batchRows) {
        Flow checked = count(9).map("byte", "u8(i * 40)")
                .as("narrow")
                .map("q", "1 // i")
                .as("divide");
        checked.write(Sinks.discard());
        assertThat(rejectsOf(checked.merge(checked), batchRows))
                .extracting(row -> row.step().name() + " " + row.inputs())
                .containsExactlyInAnyOrder("divide {i=0}", "narrow {i=7}", "narrow {i=8}");
    }

    @Test
    void rejectsThatNobodyTakesRefuseTheRun() {
        Flow flow = count(1).write(Sinks.discard());
        assertThat(flow.pipeline().rejects()).isNotNull();
        assertThatThrownBy(() -> Engines.run(flow))
                .isInstanceOf(PipelineException.class)
                .hasMessageContaining("subscribe");
    }
}
