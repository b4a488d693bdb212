package dev.millrace.lanes.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.millrace.engine.error.RunException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One of NVIDIA's libraries, whose functions each return a status. They are bound by name, so any release will do. */
@SuppressWarnings("restricted")
final class NativeLibrary {
    private static final List<Integer> RELEASES = List.of(13, 12);

    private final SymbolLookup symbols;
    private final Map<String, MethodHandle> functions = new ConcurrentHashMap<>();

    private NativeLibrary(SymbolLookup symbols) {
        this.symbols = symbols;
    }

    /** Checks for the driver before JCuda does, which would first unpack its own library. */
    static void requireDriver() {
        if (load(Path.of("libcuda.so.1")).isEmpty()) {
            throw new RunException("no NVIDIA driver is installed (libcuda.so.1 does not load)");
        }
    }

    /** Each copy of a library that loads and is no newer than a major release, newest first. */
    static Stream<NativeLibrary> find(String name, int newestRelease) {
        return RELEASES.stream()
                .filter(release -> release <= newestRelease)
                .flatMap(release -> Installations.libraryFolders(name, release)
                        .map(folder -> folder.resolve("lib" + name + ".so." + release)))
                .filter(file -> file.getParent() == null || Files.exists(file))
                .flatMap(file -> {
                    // A wheel's library does not always find its own parts, such as libnvrtc-builtins or libcublasLt.
                    Optional.ofNullable(file.getParent())
                            .ifPresent(folder -> Installations.entries(folder, "lib" + name + "{-builtins,Lt}.so.*")
                                    .forEach(NativeLibrary::load));
                    return load(file).stream();
                });
    }

    private static Optional<NativeLibrary> load(Path file) {
        try {
            return Optional.of(new NativeLibrary(SymbolLookup.libraryLookup(file.toString(), Arena.global())));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** Calls a function with ints, longs and segments, and gives its status. */
    int status(String function, Object... arguments) {
        MethodHandle handle = functions.computeIfAbsent(
                function,
                _ -> Linker.nativeLinker()
                        .downcallHandle(
                                symbols.findOrThrow(function),
                                FunctionDescriptor.of(
                                        JAVA_INT,
                                        Stream.of(arguments)
                                                .map(NativeLibrary::layout)
                                                .toArray(MemoryLayout[]::new))));
        try {
            return (int) handle.invokeWithArguments(arguments);
        } catch (Throwable impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    void call(String function, Object... arguments) {
        int status = status(function, arguments);
        if (status != 0) {
            throw new RunException(function + " failed with status " + status);
        }
    }

    private static MemoryLayout layout(Object argument) {
        return switch (argument) {
            case Integer _ -> JAVA_INT;
            case Long _ -> JAVA_LONG;
            default -> ADDRESS;
        };
    }
}
