package dev.millrace.lanes.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.millrace.engine.device.DiskCache;
import dev.millrace.engine.error.RunException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Compiles CUDA C to PTX. Versions are numbered as the driver does it: 12040 is 12.4. */
final class Nvrtc {
    /** From here on NVRTC has a cache of its own, which ours makes needless. */
    private static final int FIRST_WITH_CACHE = 12090;

    private final NativeLibrary library;
    private final int version;

    private Nvrtc(NativeLibrary library) {
        this.library = library;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment major = arena.allocate(JAVA_INT);
            MemorySegment minor = arena.allocate(JAVA_INT);
            library.call("nvrtcVersion", major, minor);
            version = major.get(JAVA_INT, 0) * 1000 + minor.get(JAVA_INT, 0) * 10;
        }
    }

    /** A driver refuses PTX from a compiler newer than itself. */
    static Nvrtc find(int driverVersion) {
        return NativeLibrary.find("nvrtc", driverVersion / 1000)
                .map(Nvrtc::new)
                .filter(found -> found.version <= driverVersion)
                .findFirst()
                .orElseThrow(
                        () -> new RunException("no NVRTC from 12.0 up to the driver's " + driverVersion / 1000 + "."
                                + driverVersion % 1000 / 10
                                + " was found; install the CUDA toolkit or NVIDIA's nvrtc wheel, or set CUDA_HOME"));
    }

    /** The newest architecture, such as 90, that both this compiler and a GPU know. */
    int architectureFor(int capability) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            library.call("nvrtcGetNumSupportedArchs", count);
            MemorySegment known = arena.allocate(JAVA_INT, count.get(JAVA_INT, 0));
            library.call("nvrtcGetSupportedArchs", known);
            return IntStream.of(known.toArray(JAVA_INT))
                    .filter(architecture -> architecture <= capability)
                    .max()
                    .orElseThrow(() -> new RunException("it is too old for the NVRTC that is installed"));
        }
    }

    String compile(String source, int architecture) {
        // A product and a sum round apart unless the program asks for an FMA, as on every other device.
        List<String> options = new ArrayList<>(List.of("--gpu-architecture=compute_" + architecture, "--fmad=false"));
        if (version >= FIRST_WITH_CACHE) {
            options.add("--no-cache");
        }
        return DiskCache.get("ptx", version + " " + options + source, () -> compile(source, options));
    }

    private String compile(String source, List<String> options) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment handle = arena.allocate(ADDRESS);
            library.call(
                    "nvrtcCreateProgram",
                    handle,
                    arena.allocateFrom(source),
                    arena.allocateFrom("chain.cu"),
                    0,
                    MemorySegment.NULL,
                    MemorySegment.NULL);
            MemorySegment program = handle.get(ADDRESS, 0);
            try {
                MemorySegment words = arena.allocate(ADDRESS, options.size());
                for (int i = 0; i < options.size(); i++) {
                    words.setAtIndex(ADDRESS, i, arena.allocateFrom(options.get(i)));
                }
                if (library.status("nvrtcCompileProgram", program, options.size(), words) != 0) {
                    throw new RunException("NVRTC refused a kernel: " + text("nvrtcGetProgramLog", program, arena));
                }
                return text("nvrtcGetPTX", program, arena);
            } finally {
                library.call("nvrtcDestroyProgram", handle);
            }
        }
    }

    private String text(String getter, MemorySegment program, Arena arena) {
        MemorySegment size = arena.allocate(JAVA_LONG);
        library.call(getter + "Size", program, size);
        MemorySegment text = arena.allocate(size.get(JAVA_LONG, 0));
        library.call(getter, program, text);
        return text.getString(0);
    }
}
