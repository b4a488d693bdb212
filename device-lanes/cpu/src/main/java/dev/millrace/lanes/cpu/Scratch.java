package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Lays out a tile's intermediate values, reusing memory once its last reader has run so that it stays in cache. */
final class Scratch {
    private static final long TILE_BYTES = 192 * 1024;
    private static final int MOST_TILE_ROWS = 4096;

    /** Enough rows to fill a vector of scalars and the tile of a matrix product. */
    private static final int ROW_MULTIPLE = 16;

    /** Keeps equal offsets in two areas off the same cache set. */
    private static final int STAGGER_BYTES = 5 * 64;

    private final Map<Slot, Integer> areaOf = new HashMap<>();
    private final List<Long> areaRowBytes = new ArrayList<>();
    private final long rereadRowBytes;

    /** Takes, for each pass in order, the slots that it touches. */
    Scratch(List<Set<Slot>> touched) {
        Map<Slot, Integer> lastUse = new HashMap<>();
        Set<Slot> reread = new HashSet<>();
        for (int pass = 0; pass < touched.size(); pass++) {
            for (Slot slot : touched.get(pass)) {
                if (lastUse.put(slot, pass) != null && slot.kind() != Slot.Kind.SCRATCH) {
                    reread.add(slot);
                }
            }
        }
        rereadRowBytes = reread.stream().mapToLong(Slot::rowBytes).sum();
        List<Integer> free = new ArrayList<>();
        for (int pass = 0; pass < touched.size(); pass++) {
            List<Slot> scratch = touched.get(pass).stream()
                    .filter(slot -> slot.kind() == Slot.Kind.SCRATCH)
                    .toList();
            scratch.forEach(slot -> areaOf.computeIfAbsent(slot, _ -> claim(slot.rowBytes(), free)));
            for (Slot slot : scratch) {
                if (requireNonNull(lastUse.get(slot)) == pass) {
                    free.add(requireNonNull(areaOf.get(slot)));
                }
            }
        }
    }

    private int claim(long rowBytes, List<Integer> free) {
        Optional<Integer> fitting = free.reversed().stream()
                .filter(area -> areaRowBytes.get(area) >= rowBytes)
                .min(Comparator.comparing(areaRowBytes::get));
        fitting.ifPresentOrElse(free::remove, () -> areaRowBytes.add(rowBytes));
        return fitting.orElse(areaRowBytes.size() - 1);
    }

    int tileRows(int batchRows) {
        long rowBytes = Math.max(
                1,
                rereadRowBytes
                        + areaRowBytes.stream().mapToLong(Long::longValue).sum());
        int fitting = (int) Math.min(MOST_TILE_ROWS, TILE_BYTES / rowBytes);
        int least = Math.clamp(8 * TILE_BYTES / rowBytes, 1, ROW_MULTIPLE);
        return Math.min(batchRows, Math.max(least, fitting - fitting % ROW_MULTIPLE));
    }

    long bytes(int tileRows) {
        return start(areaRowBytes.size(), tileRows);
    }

    long offset(Slot slot, int tileRows) {
        return start(requireNonNull(areaOf.get(slot)), tileRows);
    }

    private long start(int area, int tileRows) {
        return areaRowBytes.stream()
                .limit(area)
                .mapToLong(rowBytes -> Math.ceilDiv(rowBytes * tileRows, 64) * 64 + STAGGER_BYTES)
                .sum();
    }
}
