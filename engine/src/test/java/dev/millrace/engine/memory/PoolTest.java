package dev.millrace.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.error.RunException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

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
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void servesOthersAndDelaysClosingWhileItTakesNewMemory() throws InterruptedException {
        Semaphore entered = new Semaphore(0);
        Semaphore pages = new Semaphore(1);
        Pool pool = new Pool(8 * MIB, 8 * MIB, hostSpaceThatFirst(() -> {
            entered.release();
            pages.acquireUninterruptibly();
        }));
        Buffer first = pool.allocate(MIB);
        CompletableFuture<Buffer> slow = CompletableFuture.supplyAsync(() -> pool.allocate(2 * MIB));
        entered.acquire(2);

        first.release();
        assertThat(pool.allocate(MIB)).isSameAs(first);
        Thread closing = Thread.ofPlatform().start(pool::close);
        assertThat(closing.join(Duration.ofMillis(50))).isFalse();
        pages.release();
        closing.join();
        assertThat(slow.join().memory().scope().isAlive()).isFalse();
    }

    @Test
    void countsNothingThatItsSpaceRefused() {
        try (Pool pool = new Pool(MIB, MIB, hostSpaceThatFirst(() -> {
            throw new OutOfMemoryError("no pages");
        }))) {
            assertThatThrownBy(() -> pool.allocate(MIB)).hasMessage("no pages");
            assertThat(List.of(pool.usedBytes(), pool.heldBytes())).containsOnly(0L);
        }
    }

    private static Space hostSpaceThatFirst(Runnable beforeAllocating) {
        HostSpace host = new HostSpace();
        return new Space() {
            @Override
            public MemorySegment allocate(long bytes) {
                beforeAllocating.run();
                return host.allocate(bytes);
            }

            @Override
            public void free(MemorySegment memory) {
                host.free(memory);
            }

            @Override
            public RuntimeException exhausted(String figures) {
                return host.exhausted(figures);
            }
        };
    }

    @Test
    void closingFreesWhatWasNeverReleased() {
        Pool pool = new Pool(MIB, MIB);
        List<Buffer> leaked = List.of(pool.allocate(10), pool.allocate(100_000));
        pool.close();
        assertThat(leaked).noneMatch(buffer -> buffer.memory().scope().isAlive());
    }
}
