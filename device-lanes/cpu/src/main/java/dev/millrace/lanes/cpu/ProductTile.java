package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.lang.classfile.TypeKind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A matrix product as a tile of totals that stay in registers while the inner axis is summed, and go through the
 * epilogue before they are stored. Tiles at the edges move back and overlap their neighbours, so none is partial, and
 * all of a tile's addresses are constant distances from three pointers. The lengths are those of the walk, and then n.
 */
final class ProductTile implements Blueprint {
    /** Fewer lines than this leave too few independent totals, and load the right operand too often. */
    private static final int FEWEST_LINES = 4;

    /** With 16 vector registers, as many as leave room for the operands. With 32, more are no faster. */
    static final int TOTALS = Simd.HAS_FEW_REGISTERS ? 12 : 16;

    /** Tiles of rows are a multiple of this. */
    private static final int MOST_ROWS = 8;

    private static final int MOST_COLUMNS = 4;
    private static final int NARROWEST_PACKED_BYTES = 256;
    private static final int REHEARSED_TERMS = 24;

    final Cursors cursors;
    private final Node product;
    private final Loop epilogue;
    private final Walk walk;
    private final int n;
    private final int bytes;
    private final int lanes;

    /** The columns of the right operand that lie together, before those of its next line. */
    private final int panel;

    /** The loop of the walk that a tile's lines lie along. */
    private final int tiled;

    private final int lines;

    private ProductTile(Node product, Loop epilogue, Walk walk, int tiled, int lines) {
        this.product = product;
        this.epilogue = epilogue;
        this.walk = walk;
        this.tiled = tiled;
        this.lines = lines;
        n = ((Op.MatMul) product.op()).n();
        cursors = new Cursors(epilogue.accesses(), List.of(0, 1));
        bytes = product.element().bytes();
        lanes = Simd.lanes(n, bytes, bytes);
        panel = panelWidth(product);
    }

    /** The largest tile that suits a product. Its lines may belong to different rows if {@code acrossRows}. */
    static ProductTile full(Node product, Loop loop, Walk walk, boolean acrossRows) {
        int n = ((Op.MatMul) product.op()).n();
        int bytes = product.element().bytes();
        int vectors = Math.ceilDiv(n, Simd.lanes(n, bytes, bytes));
        // Two vectors across are fastest, unless they would have to do a line of three as four.
        int most = vectors == 3 ? FEWEST_LINES : TOTALS / Math.min(vectors, 2);
        int last = walk.lines().size() - 1;
        int tiled = acrossRows && walk.lines().get(last).length() < FEWEST_LINES ? 0 : last;
        int lines = tiled == 0 && acrossRows
                ? Math.min(most, MOST_ROWS)
                : evenPart(walk.lines().get(tiled).length(), most);
        return new ProductTile(product, asMatrix(loop, n), walk, tiled, lines);
    }

    /**
     * Wide weights are laid out in panels of one vector. Otherwise a strip's lines would lie so far apart that they evict one
     * another from the cache.
     */
    static int panelWidth(Node product) {
        Op.MatMul shape = (Op.MatMul) product.op();
        int bytes = product.element().bytes();
        int lanes = Simd.lanes(shape.n(), bytes, bytes);
        boolean isWide =
                shape.n() * (long) bytes >= NARROWEST_PACKED_BYTES && lanes >= MOST_COLUMNS && shape.n() % lanes == 0;
        return isWide && shape.batch() == 1 && product.source(1).op() instanceof Op.Constant ? lanes : shape.n();
    }

    /** How far into the right operand a column starts. */
    private long offsetBytes(int column) {
        return ((long) (column - column % panel) * ((Op.MatMul) product.op()).k() + column % panel) * bytes;
    }

    /** The tile of one line. */
    ProductTile thin() {
        return new ProductTile(product, epilogue, walk, tiled, 1);
    }

    /** The loop over two axes: the lines of the result and their entries. What it loads is the same on each line. */
    private static Loop asMatrix(Loop loop, int n) {
        Loop matrix = new Loop(loop.kind, loop.domain);
        loop.loads.forEach((node, access) -> matrix.loads.put(
                node,
                new Access(
                        access.slot(),
                        access.offset(),
                        List.of(0L, n == 1 ? 0 : access.strides().getLast()))));
        matrix.body.addAll(loop.body);
        loop.stores.forEach(store -> matrix.stores.add(
                new Loop.Store(store.value(), new Access(store.target().slot(), 0, List.of((long) n, 1L)), null)));
        return matrix;
    }

    /** The vectors across a tile. */
    private int columns(int width) {
        int totals = width == 1 ? TOTALS / 2 : TOTALS;
        int columns = evenPart(Math.ceilDiv(n, width), Math.clamp(totals / lines, 1, MOST_COLUMNS));
        // A tile of scalars must not reach across two panels.
        return width == 1 && panel < n ? Integer.highestOneBit(columns) : columns;
    }

    /** A size of part that covers a length with little overlap. */
    private static int evenPart(int length, int most) {
        return Math.ceilDiv(length, Math.ceilDiv(length, most));
    }

    int[] lengths(int[] ofWalk) {
        int[] lengths = Arrays.copyOf(ofWalk, ofWalk.length + 1);
        lengths[ofWalk.length] = n;
        return lengths;
    }

    boolean fits(int[] lengths) {
        return lengths[tiled] >= lines;
    }

    /** The entries of a line that one tile covers. */
    private int span(int width) {
        return Math.min(n, columns(width) * width);
    }

    @Override
    public void emit(Code code) {
        int[] results = cursors.arguments(code);
        int left = code.pointerArgument(cursors.size());
        int right = code.pointerArgument(cursors.size() + 1);
        int[] lengths = IntStream.rangeClosed(
                        0, walk.lines().size() + walk.sums().size())
                .map(code::lengthArgument)
                .toArray();
        int width = lengths[lengths.length - 1];
        int span = span(code.lanes());
        code.loop(code.integer(0), width, span, next -> {
            int column = code.clamp(next, 0, width, span);
            new Emission(code, lengths, strip(code, right, column), cursors.advance(code, results, 1, column))
                    .lines(0, left, code.integer(0));
        });
    }

    /** The pointer to a column of the right operand. */
    private int strip(Code code, int right, int column) {
        if (panel == n) {
            return code.advance(right, column, bytes);
        }
        code.out.iload(column).loadConstant(-panel).iand();
        int first = code.keep(TypeKind.INT);
        return code.advance(code.advance(right, column, bytes), first, offsetBytes(panel) / panel - bytes);
    }

    /** Writes the code for one strip of columns. */
    private final class Emission {
        private final Code code;
        private final int[] lengths;
        private final int right;
        private final int[] results;

        /** Where each of a tile's vectors starts in its line. */
        private final int[] columns;

        Emission(Code code, int[] lengths, int right, int[] results) {
            this.code = code;
            this.lengths = lengths;
            this.right = right;
            this.results = results;
            columns = IntStream.range(0, columns(code.lanes()))
                    .map(j -> Math.min(j * code.lanes(), span(code.lanes()) - code.lanes()))
                    .toArray();
        }

        void lines(int level, int left, int line) {
            if (level == walk.lines().size()) {
                tile(left, cursors.advance(code, results, 0, line));
                return;
            }
            Walk.Axis axis = walk.lines().get(level);
            int step = level == tiled ? lines : 1;
            code.loop(code.integer(0), lengths[level], step, next -> {
                int index = step == 1 ? next : code.clamp(next, 0, lengths[level], step);
                lines(
                        level + 1,
                        code.advance(left, index, axis.leftStride() * bytes),
                        code.count(line, index, Math.toIntExact(axis.step())));
            });
        }

        private void tile(int left, int[] corner) {
            Code.Value[] totals = IntStream.range(0, lines * columns.length)
                    .mapToObj(_ -> code.constant(product.element(), 0))
                    .toArray(Code.Value[]::new);
            sums(0, left, right, totals);
            for (int i = 0; i < lines; i++) {
                int[] start = cursors.ahead(
                        code,
                        corner,
                        0,
                        Math.toIntExact(i * walk.lines().get(tiled).step()));
                for (int j = 0; j < columns.length; j++) {
                    Body body = new Body(epilogue, cursors, code, cursors.ahead(code, start, 1, columns[j]), 1);
                    body.define(product, totals[i * columns.length + j]);
                    Body.compute(List.of(body));
                    body.store(body::write);
                }
            }
        }

        private void sums(int level, int left, int across, Code.Value[] totals) {
            if (level == walk.sums().size()) {
                accumulate(left, across, totals);
                return;
            }
            Walk.Axis axis = walk.sums().get(level);
            code.sumLoop(
                    lengths[walk.lines().size() + level],
                    index -> sums(
                            level + 1,
                            code.stride(left, index, axis.leftStride() * bytes),
                            code.stride(across, index, axis.step() * panel * bytes),
                            totals));
        }

        private void accumulate(int left, int across, Code.Value[] totals) {
            DType type = product.element();
            Code.Value[] vectors = IntStream.of(columns)
                    .mapToObj(column -> code.load(type, new Code.Address(across, offsetBytes(column)), 1))
                    .toArray(Code.Value[]::new);
            for (int i = 0; i < lines; i++) {
                Code.Value factor = code.load(
                        type, new Code.Address(left, i * walk.lines().get(tiled).leftStride() * bytes), 0);
                for (int j = 0; j < vectors.length; j++) {
                    Code.Value total = totals[i * vectors.length + j];
                    code.assign(total, code.apply(Fn.FMA, type, factor, vectors[j], total));
                }
                code.fence(i + 1, lines, vectors.length);
            }
        }
    }

    @Override
    public int lanes() {
        return lanes;
    }

    @Override
    public String listing() {
        return "  tiled product, " + Messages.count(lines, "line") + " along loop " + tiled + " of "
                + strides(walk.lines()) + ", summed over " + strides(walk.sums()) + ", right stride " + n
                + (panel < n ? " in panels of " + offsetBytes(panel) + " bytes, " : ", ")
                + (lanes == 1 ? "scalar" : lanes + " lanes") + "\n" + Body.listing(epilogue, cursors);
    }

    private static List<String> strides(List<Walk.Axis> loops) {
        return loops.stream()
                .map(axis -> "left stride " + axis.leftStride() + " for " + axis.step())
                .toList();
    }

    @Override
    public int[] rehearsalLengths() {
        int[] lengths = new int[walk.lines().size() + walk.sums().size() + 1];
        Arrays.fill(lengths, 1);
        if (!walk.sums().isEmpty()) {
            lengths[lengths.length - 2] =
                    Math.min(REHEARSED_TERMS, walk.sums().getLast().length());
        }
        lengths[tiled] = lines;
        lengths[lengths.length - 1] = span(lanes);
        return lengths;
    }

    @Override
    public int pointerCount() {
        return cursors.size() + 2;
    }

    @Override
    public long rehearsalReachBytes() {
        Walk.Axis along = walk.lines().get(tiled);
        long terms = walk.sums().isEmpty()
                ? 0
                : Math.abs(walk.sums().getLast().leftStride())
                        * Math.min(REHEARSED_TERMS, walk.sums().getLast().length());
        return cursors.reachBytes(new int[] {Math.toIntExact((lines - 1) * along.step() + 1), n})
                + ((lines - 1) * Math.abs(along.leftStride()) + terms + (long) REHEARSED_TERMS * n) * bytes
                + offsetBytes(span(lanes));
    }
}
