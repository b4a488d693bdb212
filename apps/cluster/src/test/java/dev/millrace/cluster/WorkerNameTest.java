package dev.millrace.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WorkerNameTest {
    private final Set<String> taken = new HashSet<>(Set.of("w1"));

    @Test
    void aNameThatWasFoundIsKeptUnlessAnotherWorkerHasTakenIt() throws Exception {
        WorkerName name = new WorkerName(null);
        assertThat(name.claim(taken::add, Duration.ZERO)).isEqualTo("w2");
        taken.clear();
        assertThat(name.claim(taken::add, Duration.ZERO)).isEqualTo("w2");
        assertThat(name.claim(taken::add, Duration.ZERO)).isEqualTo("w1");
    }

    @Test
    void aNameThatWasGivenIsWaitedForAndNeverReplaced() throws Exception {
        WorkerName name = new WorkerName("w1");
        assertThatThrownBy(() -> name.claim(taken::add, Duration.ZERO))
                .hasMessageContaining("already has a worker named 'w1'");
        assertThat(name.claim(wanted -> !taken.remove(wanted), Duration.ofMinutes(1)))
                .isEqualTo("w1");
    }
}
