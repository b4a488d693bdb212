package dev.millrace.yaml;

import dev.millrace.Pipeline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a pipeline file lies. Its constants and includes are found beside it. */
sealed interface Location {
    InputStream open() throws IOException;

    Location sibling(String relative);

    /** Names the npy array that lies here. */
    void defineConstant(Pipeline pipeline, String name);

    record OnDisk(Path path) implements Location {
        @Override
        public InputStream open() throws IOException {
            return Files.newInputStream(path);
        }

        @Override
        public Location sibling(String relative) {
            return new OnDisk(path.resolveSibling(relative));
        }

        @Override
        public void defineConstant(Pipeline pipeline, String name) {
            pipeline.constant(name, path);
        }

        @Override
        public String toString() {
            return path.toString();
        }
    }

    record OnClassPath(ClassLoader loader, String resource) implements Location {
        @Override
        public InputStream open() throws IOException {
            InputStream in = loader.getResourceAsStream(resource);
            if (in == null) {
                throw new IOException(resource + " is not on the class path");
            }
            return in;
        }

        @Override
        public Location sibling(String relative) {
            return new OnClassPath(
                    loader,
                    Path.of("/", resource)
                            .resolveSibling(relative)
                            .normalize()
                            .toString()
                            .replace('\\', '/')
                            .substring(1));
        }

        @Override
        public void defineConstant(Pipeline pipeline, String name) {
            pipeline.constant(name, loader.getResource(resource));
        }

        @Override
        public String toString() {
            return resource;
        }
    }
}
