package dev.millrace.engine.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampsTest {
    @Test
    void agreesWithTheJdkOnRandomTimes() {
        Random random = new Random(3);
        for (int trial = 0; trial < 5000; trial++) {
            long unit = List.of(1L, 1000L, 1_000_000L, 1_000_000_000L).get(trial % 4);
            long nanos = random.nextLong(-9_000_000_000_000_000_000L, 9_000_000_000_000_000_000L) / unit * unit;
            Instant instant = Timestamps.toInstant(nanos);
            assertThat(Timestamps.format(nanos)).isEqualTo(instant.toString());
            assertThat(Timestamps.parse(
                            instant.atOffset(ZoneOffset.ofHoursMinutes(-3, -30)).toString(), ZoneOffset.UTC))
                    .isEqualTo(nanos);
        }
    }

    @Test
    void putsATimeWithoutAZoneInTheGivenOne() {
        assertThat(Timestamps.format(Timestamps.parse("2026-07-02 10:00", ZoneId.of("Europe/Berlin"))))
                .isEqualTo("2026-07-02T08:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"11:30+01:30", "11:30+0130", "11:00 +01", "08:30-01:30", "10:00 UTC"})
    void readsEverySpellingOfAnOffset(String time) {
        assertThat(Timestamps.format(Timestamps.parse("2026-07-02T" + time, ZoneId.of("Asia/Tokyo"))))
                .isEqualTo("2026-07-02T10:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-02-30",
                "2026-01-01T24:00",
                "2026-01-01x",
                "9999-01-01",
                "01/02/2026",
                "2026-01-01T10:00:00+1",
                "2026-01-01T"
            })
    void refuses(String text) {
        assertThat(Timestamps.parse(text, ZoneOffset.UTC)).isEqualTo(Timestamps.MISSING);
    }
}
