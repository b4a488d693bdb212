package dev.millrace.yaml;

import dev.millrace.Pipeline;
import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Where a pipeline file lies. Its constants and includes are found beside it. */
sealed interface Location {
    InputStream open() throws IOException;

    Location sibling(String relative);

    URL url();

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
        public URL url() {
            try {
                return path.toUri().toURL();
            } catch (IOException problem) {
                throw new PipelineException(path + " is not a usable path", problem);
            }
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
            return url().openStream();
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
        public URL url() {
            return Optional.ofNullable(loader.getResource(resource))
                    .orElseThrow(() -> new PipelineException(resource + " is not on the class path"));
        }

        @Override
        public void defineConstant(Pipeline pipeline, String name) {
            pipeline.constant(name, url());
        }

        @Override
        public String toString() {
            return resource;
        }
    }
}
