package dev.millrace.perf.sweep;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Puts a line of plain Java into a class of its own, so that it is as quick as if it had been written for that type. */
final class LoopCompiler {
    private static final Map<DType, String> PRIMITIVES = Map.of(
            DType.F64,
            "double",
            DType.F32,
            "float",
            DType.F16,
            "short",
            DType.I64,
            "long",
            DType.I32,
            "int",
            DType.I16,
            "short",
            DType.I8,
            "byte",
            DType.U8,
            "byte",
            DType.BOOL,
            "byte");

    private final Path folder;
    private final Map<String, String> uncompiled = new HashMap<>();
    private int count;

    LoopCompiler(Path folder) {
        this.folder = folder;
    }

    /** The shape of a row, seen as a matrix. */
    record Size(int height, int width) {
        boolean isScalar() {
            return height * width == 1;
        }

        Type of(DType element) {
            return isScalar() ? Type.of(element) : Type.of(element, height * width);
        }

        String fill(String text) {
            return text.replace("$A", "" + height).replace("$B", "" + width).replace("$N", "" + height * width);
        }
    }

    /** Loops are compiled together, when the first is needed. */
    Callable<PlainLoop> add(String java, DType in, Size size, Type out, int rows) throws IOException {
        String name = "Loop" + count++;
        boolean byRow = java.contains(";");
        String arithmetic = in == DType.F64 ? "double" : in.isFloat() ? "float" : in == DType.I64 ? "long" : "int";
        String element = "{ T a = x(i), b = y(i); out(i, " + java + "); }";
        String source = size.fill(Tables.text("loop.txt"))
                .replace(
                        "$RUN",
                        byRow
                                ? "for (from = 0, to = 0; from < ROWS * N; from += N, to += M) row();"
                                : "for (int i = 0; i < ROWS * N; i++) " + element)
                .replace("$CLASS", name)
                .replace("$FIELD", size.isScalar() ? "$IN" : "$IN[]")
                .replace("$TAKE", size.isScalar() ? "xs[row], ys[row]" : "slice(xs, row), slice(ys, row)")
                .replace("$PUT", size.isScalar() ? "xs[0] = in.x; ys[0] = in.y;" : "put(in.x, xs); put(in.y, ys);")
                .replace("$RESULT", out.isScalar() ? "$OUT" : "$OUT[]")
                .replace("$GIVE", out.isScalar() ? "results[0]" : "java.util.Arrays.copyOf(results, M)")
                .replace("$ONE", byRow ? "from = to = 0; row();" : "for (int i = 0; i < N; i++) " + element)
                .replace("$ROWS", "" + rows)
                .replace("$ROW", byRow ? java : "")
                .replace("int from, to;", byRow ? "int from, to;" : "static final int from = 0, to = 0;")
                .replace("$M", "" + out.size())
                .replace("$IN", requireNonNull(PRIMITIVES.get(in)))
                .replace("$LOAD", in == DType.F16 ? "Float.float16ToFloat(v)" : in == DType.U8 ? "v & 255" : "v")
                .replace("$STORE", out.element() == DType.F16 ? "Float.floatToFloat16((float) v)" : "($OUT) v")
                .replace("$OUT", requireNonNull(PRIMITIVES.get(out.element())))
                .replaceAll("\\bT\\b", arithmetic)
                .replaceAll("\\bS\\b", in.isFloat() ? arithmetic : "long")
                .replaceAll("\\bF\\b", out.element() == DType.F64 ? "double" : "float");
        uncompiled.put(name, source);
        return () -> {
            if (!uncompiled.isEmpty()) {
                compile();
            }
            return load(folder, name);
        };
    }

    static PlainLoop load(Path folder, String name) throws IOException, ReflectiveOperationException {
        // It stays open for the loop's records.
        ClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()});
        return (PlainLoop) loader.loadClass(name).getConstructor().newInstance();
    }

    /** In this process, the Java compiler would keep the JIT compiler from the work that is being timed. */
    private void compile() throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(requireNonNull(System.getProperty("java.home")), "bin", "javac")
                        .toString(),
                "-proc:none",
                "-cp",
                requireNonNull(System.getProperty("java.class.path"))));
        for (Map.Entry<String, String> loop : uncompiled.entrySet()) {
            command.add(Files.writeString(folder.resolve(loop.getKey() + ".java"), loop.getValue())
                    .toString());
        }
        uncompiled.clear();
        if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
            throw new IllegalStateException("the plain loops do not compile");
        }
    }
}
