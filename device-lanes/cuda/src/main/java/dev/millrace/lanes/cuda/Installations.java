package dev.millrace.lanes.cuda;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The usual places of NVIDIA's libraries. */
final class Installations {
    private Installations() {}

    /** Named toolkits, the loader's own search (an empty path), the default toolkits, and then Python's wheels. */
    static Stream<Path> libraryFolders(String library, int release) {
        Stream<Path> wheels = pythonPrefixes()
                .flatMap(prefix -> entries(prefix.resolve("lib"), "python3*"))
                .flatMap(python -> Stream.of("site-packages", "dist-packages").map(python::resolve))
                .flatMap(packages -> Stream.of("cu" + release, "cuda_" + library, library)
                        .map(wheel -> packages.resolve("nvidia", wheel, "lib")));
        return Stream.of(
                        toolkits(Stream.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")
                                .flatMap(Installations::variable)),
                        Stream.of(Path.of("")),
                        toolkits(Stream.of("/usr/local", "/opt").flatMap(parent -> entries(Path.of(parent), "cuda*"))),
                        wheels)
                .flatMap(Function.identity());
    }

    private static Stream<Path> toolkits(Stream<Path> homes) {
        return homes.flatMap(home -> Stream.of("lib64", "lib").map(home::resolve));
    }

    /** An active environment's {@code bin} is on the path. */
    private static Stream<Path> pythonPrefixes() {
        return Stream.of(
                        variable("VIRTUAL_ENV"),
                        variable("PATH").map(bin -> bin.resolve("..")),
                        variable("HOME").map(home -> home.resolve(".local")))
                .flatMap(Function.identity());
    }

    /** Relative entries are left out, so that no library is ever loaded from the working directory. */
    private static Stream<Path> variable(String name) {
        return Stream.ofNullable(System.getenv(name))
                .flatMap(value -> Stream.of(value.split(File.pathSeparator)))
                .map(Path::of)
                .filter(Path::isAbsolute);
    }

    static Stream<Path> entries(Path folder, String glob) {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            entries.forEach(found::add);
        } catch (IOException _) {
            return Stream.empty();
        }
        return found.stream().sorted();
    }
}
