package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import java.lang.classfile.TypeKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Writes the code of a nest. */
final class NestEmitter {
    private final Nest nest;
    private final Code code;
    private final Cursors cursors;
    private final int zero;
    private final int[] lengths;
    private final Map<Loop.Store, Total> totals = new LinkedHashMap<>();

    NestEmitter(Nest nest, Code code) {
        this.nest = nest;
        this.code = code;
        cursors = nest.cursors;
        zero = code.integer(0);
        lengths = IntStream.rangeClosed(0, nest.inner)
                .map(level -> level == nest.inner && nest.hasFixedInnerLength()
                        ? code.integer(nest.lengths[level])
                        : code.lengthArgument(level))
                .toArray();
        for (Loop.Store store : nest.loop.stores) {
            if (nest.foldsInRegisters(store)) {
                totals.put(
                        store,
                        new Total(
                                code,
                                requireNonNull(store.fold()),
                                store.target().element(),
                                nest.lanes()));
            }
        }
    }

    void emit() {
        level(0, cursors.arguments(code));
    }

    private void level(int level, int[] pointers) {
        List<Loop.Store> spanned = totals.keySet().stream()
                .filter(store -> firstFoldedLevel(store) == level)
                .toList();
        spanned.forEach(store -> total(store).reset());
        if (nest.transposes && level == nest.inner - 1 && code instanceof VectorCode vector) {
            code.loop(zero, lengths[level], code.lanes(), line -> {
                int[] start = overlapping(level, pointers, line, 0);
                code.loop(
                        zero,
                        lengths[level + 1],
                        code.lanes(),
                        column -> transposeSquare(vector, overlapping(level + 1, start, column, 0)));
            });
        } else if (level < nest.inner) {
            code.loop(
                    zero, lengths[level], 1, index -> level(level + 1, cursors.advance(code, pointers, level, index)));
        } else {
            innermost(pointers);
        }
        spanned.forEach(store -> code.scalar()
                .store(total(store).finish(), store.target().element(), cursors.address(pointers, store.target())));
    }

    private int firstFoldedLevel(Loop.Store store) {
        int level = nest.inner;
        while (cursors.stride(store.target(), level - 1) == 0) {
            level--;
        }
        return level;
    }

    private void innermost(int[] pointers) {
        int length = lengths[nest.inner];
        int lanes = code.lanes();
        int vectors = lanes == 1 ? 1 : nest.interleaved();
        if (nest.hasRest() && !nest.folds() && lanes > 1) {
            code.loop(
                    zero,
                    length,
                    vectors * lanes,
                    index -> bodies(
                            code,
                            IntStream.range(0, vectors)
                                    .mapToObj(next -> overlapping(nest.inner, pointers, index, next))
                                    .toList(),
                            (_, _) -> {}));
            return;
        }
        boolean splits = nest.hasRest() && nest.folds();
        code.out.iload(length).loadConstant(splits ? -nest.lanes() : -1).iand();
        int whole = code.keep(TypeKind.INT);
        code.loop(zero, whole, vectors * lanes, index -> {
            int[] first = cursors.advance(code, pointers, nest.inner, index);
            bodies(
                    code,
                    IntStream.range(0, vectors)
                            .mapToObj(next -> cursors.ahead(code, first, nest.inner, next * lanes))
                            .toList(),
                    (total, value) -> total.add(value, index));
        });
        if (splits) {
            code.loop(
                    whole,
                    length,
                    1,
                    index -> bodies(
                            code.scalar(),
                            List.of(cursors.advance(code, pointers, nest.inner, index)),
                            Total::addRest));
        }
    }

    /** The pointers some whole vectors past an index. The last vector of a loop overlaps the one before. */
    private int[] overlapping(int level, int[] pointers, int index, int vectors) {
        return cursors.advance(
                code, pointers, level, code.clamp(index, vectors * code.lanes(), lengths[level], code.lanes()));
    }

    private void bodies(Code form, List<int[]> positions, BiConsumer<Total, Code.Value> fold) {
        List<Body> bodies = positions.stream()
                .map(pointers -> new Body(nest.loop, cursors, form, pointers, nest.inner))
                .toList();
        Body.compute(bodies);
        bodies.forEach(body -> body.store((store, value) -> {
            Fn fn = store.fold();
            if (totals.containsKey(store)) {
                fold.accept(total(store), value);
            } else {
                body.write(
                        store,
                        fn == null
                                ? value
                                : form.apply(fn, store.target().element(), body.load(store.target()), value));
            }
        }));
    }

    /** Zipping the first half of the vectors with the second, once for each bit of a lane's index, transposes them. */
    private void transposeSquare(VectorCode vector, int[] pointers) {
        int lanes = vector.lanes();
        Access from = nest.loop.accesses().getFirst();
        Access to = nest.loop.accesses().getLast();
        DType type = from.element();
        List<Code.Value> lines = IntStream.range(0, lanes)
                .mapToObj(line -> vector.load(
                        type,
                        cursors.address(pointers, from).plus(line * cursors.stride(from, nest.inner) * type.bytes()),
                        1))
                .toList();
        for (int bit = 1; bit < lanes; bit *= 2) {
            List<Code.Value> before = lines;
            lines = IntStream.range(0, lanes)
                    .mapToObj(line -> vector.interleave(
                            before.get(line / 2),
                            before.get(line / 2 + lanes / 2),
                            lane -> line % 2 * lanes / 2 + lane / 2 + lane % 2 * lanes))
                    .toList();
        }
        for (int line = 0; line < lanes; line++) {
            vector.store(
                    lines.get(line),
                    type,
                    cursors.address(pointers, to).plus(line * cursors.stride(to, nest.inner - 1) * type.bytes()));
        }
    }

    private Total total(Loop.Store store) {
        return requireNonNull(totals.get(store));
    }
}
