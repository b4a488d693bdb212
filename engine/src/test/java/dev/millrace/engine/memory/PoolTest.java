package dev.millrace.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.error.RunException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PoolTest {
    private static final int MIB = 1 << 20;

    @Test
    void reusesABufferOnlyAfterItsLastRelease() {
        try (Pool pool = new Pool(8 * MIB, 8 * MIB)) {
            Buffer shared = pool.allocate(MIB).retain();
            shared.release();
            assertThat(pool.allocate(MIB)).isNotSameAs(shared);
            shared.release();
            assertThat(pool.allocate(MIB)).isSameAs(shared);
        }
    }

    @Test
    void refusesToShareAReleasedBuffer() {
        try (Pool pool = new Pool(MIB, MIB)) {
            Buffer released = pool.allocate(10);
            released.release();
            assertThatThrownBy(released::retain).hasMessageContaining("after its release");
        }
    }

    @Test
    void givesUpIdleBuffersBeforeItRefuses() {
        try (Pool pool = new Pool(4 * MIB, 4 * MIB)) {
            pool.allocate(3 * MIB).release();
            pool.allocate(2 * MIB);
            assertThatThrownBy(() -> pool.allocate(3 * MIB))
                    .isInstanceOf(RunException.class)
                    .hasMessageContaining("--memory");
            assertThat(pool.heldBytes()).isEqualTo(2 * MIB);
        }
    }

    @Test
    void closingFreesWhatWasNeverReleased() {
        Pool pool = new Pool(MIB, MIB);
        List<Buffer> leaked = List.of(pool.allocate(10), pool.allocate(100_000));
        pool.close();
        assertThat(leaked).noneMatch(buffer -> buffer.memory().scope().isAlive());
    }
}
