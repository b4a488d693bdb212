package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.error.Messages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The loops that cover a domain for a tile of rows. Neighbouring axes that every access walks without a jump become
 * one loop, so scalar columns are vectorised across rows and dense tensors as one long line.
 */
final class Nest implements Blueprint {
    /** Up to this length the innermost loop's is a constant in the code, which lets the JIT compiler unroll it. */
    private static final int LONGEST_FIXED = 512;

    private static final int SHORTEST_INTERLEAVED = 8;

    /** With few registers, the JIT compiler orders a shorter reduction worse when it is interleaved. */
    private static final int SHORTEST_INTERLEAVED_FOLD = Simd.HAS_FEW_REGISTERS ? 24 : SHORTEST_INTERLEAVED;

    private static final int MOST_INTERLEAVED_OPERATIONS = 90;
    private static final long WIDEST_TRANSPOSED = 1 << 16;

    final Loop loop;
    final Cursors cursors;

    /** The length of each loop, that of the first being for one row. */
    final int[] lengths;

    final int inner;

    /** Whether this is a plain copy that exchanges the two innermost loops. */
    final boolean transposes;

    private final int lanes;

    Nest(Loop loop) {
        this.loop = loop;
        List<Access> accesses = loop.accesses();
        List<Integer> axes = new ArrayList<>(List.of(-1));
        List<Integer> merged = new ArrayList<>(List.of(1));
        for (int axis = 0; axis < loop.domain.rank(); axis++) {
            int length = loop.domain.dim(axis);
            if (length > 1) {
                boolean continues = continues(accesses, axes.getLast(), axis, length);
                merged.add(continues ? merged.removeLast() * length : length);
                if (continues) {
                    axes.removeLast();
                }
                axes.add(axis);
            }
        }
        lengths = merged.stream().mapToInt(Integer::intValue).toArray();
        inner = lengths.length - 1;
        cursors = new Cursors(accesses, axes);
        transposes = isTransposition();
        lanes = chooseLanes();
    }

    private static boolean continues(List<Access> accesses, int outer, int axis, int length) {
        return accesses.stream().allMatch(access -> access.stride(outer) == access.stride(axis) * length);
    }

    private boolean isTransposition() {
        if (loop.kind != Loop.Kind.COPY || loop.loads.isEmpty() || inner < 2) {
            return false;
        }
        Access from = loop.accesses().getFirst();
        Access to = loop.accesses().getLast();
        return from.element().bytes() >= Integer.BYTES
                && cursors.stride(from, inner - 1) == 1
                && cursors.stride(to, inner) == 1
                && !Simd.loads(from.element(), cursors.stride(from, inner))
                && Math.max(Math.abs(cursors.stride(from, inner)), cursors.stride(to, inner - 1)) <= WIDEST_TRANSPOSED;
    }

    private int chooseLanes() {
        int length = inner == 0
                ? Integer.MAX_VALUE
                : transposes ? Math.min(lengths[inner], lengths[inner - 1]) : lengths[inner];
        boolean loadable = transposes
                || loop.loads.values().stream()
                        .allMatch(access -> Simd.loads(access.element(), cursors.stride(access, inner)));
        boolean storable = loop.stores.stream()
                .allMatch(store -> cursors.stride(store.target(), inner) == 1 || foldsInRegisters(store));
        if (loop.kind == Loop.Kind.SCALAR
                || !loadable
                || !storable
                || !loop.accesses().stream().allMatch(access -> Simd.holds(access.element()))) {
            return 1;
        }
        // Four single bytes can be loaded, and four bools stored, though no vector is that short.
        IntStream loaded = widths(loop.loads.values().stream()).map(bytes -> Math.max(bytes, Short.BYTES));
        IntStream stored =
                widths(loop.stores.stream().map(Loop.Store::target).filter(target -> target.element() != DType.BOOL));
        int narrowest = IntStream.concat(loaded, stored).min().orElse(Long.BYTES);
        return Simd.lanes(length, loop.widestBytes(), Math.min(narrowest, Integer.BYTES));
    }

    private IntStream widths(Stream<Access> accesses) {
        return accesses.filter(access -> cursors.stride(access, inner) != 0)
                .mapToInt(access -> access.element().bytes());
    }

    /** Whether a store is a reduction along the innermost loop. Other reductions add up in their target's memory. */
    boolean foldsInRegisters(Loop.Store store) {
        return store.fold() != null && cursors.stride(store.target(), inner) == 0;
    }

    boolean folds() {
        return loop.stores.stream().anyMatch(store -> store.fold() != null);
    }

    /** The vectors worked on in step. A long chain of dependent operations would otherwise wait on its own latency. */
    int interleaved() {
        int vectors = lanes == 1 || loop.body.size() < (folds() ? SHORTEST_INTERLEAVED_FOLD : SHORTEST_INTERLEAVED)
                ? 1
                : Math.clamp(Integer.highestOneBit(MOST_INTERLEAVED_OPERATIONS / loop.size()), 1, 2);
        boolean overlaps = hasRest() && !folds();
        return overlaps
                ? (inner == 0 || lengths[inner] > 8 * lanes ? vectors : 1)
                : hasRest() ? 1 : Math.min(vectors, Integer.lowestOneBit(lengths[inner] / lanes));
    }

    boolean hasFixedInnerLength() {
        return inner > 0 && lengths[inner] <= LONGEST_FIXED;
    }

    /** Whether the innermost loop can end with less than a vector. */
    boolean hasRest() {
        return lengths[inner] % lanes != 0;
    }

    @Override
    public int lanes() {
        return lanes;
    }

    @Override
    public String listing() {
        String form = lanes == 1
                ? "scalar"
                : lanes + " lanes" + (hasRest() ? " and a rest" : "")
                        + (transposes ? ", transposing" : ", " + interleaved() + " at a time");
        return "  " + Messages.count(lengths.length, "loop")
                + (hasFixedInnerLength() ? ", the last of " + lengths[inner] : "") + ", " + form + "\n"
                + Body.listing(loop, cursors);
    }

    @Override
    public void emit(Code code) {
        new NestEmitter(this, code).emit();
    }

    @Override
    public int[] rehearsalLengths() {
        int[] rehearsal = new int[lengths.length];
        Arrays.fill(rehearsal, 1);
        rehearsal[inner] =
                hasFixedInnerLength() ? lengths[inner] : (transposes ? 2 : 16) * lanes + (hasRest() ? 3 % lanes : 0);
        if (transposes) {
            rehearsal[inner - 1] = lanes;
        }
        return rehearsal;
    }

    @Override
    public int pointerCount() {
        return cursors.size();
    }

    @Override
    public long rehearsalReachBytes() {
        return cursors.reachBytes(rehearsalLengths());
    }
}
