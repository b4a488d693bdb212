package dev.millrace.operators.files;

import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;

/** The files that a path stands for, by their names below the part of the path that has no wildcard. */
final class Glob {
    private Glob() {}

    static SequencedMap<String, Path> expand(String pattern) throws IOException {
        return expand(pattern, _ -> {});
    }

    /** Shows each directory to {@code entering} before it is searched. */
    static SequencedMap<String, Path> expand(String pattern, Consumer<Path> entering) throws IOException {
        Path literal = Path.of(pattern);
        int wildcard = IntStream.range(0, pattern.length())
                .filter(at -> "*?[{".indexOf(pattern.charAt(at)) >= 0)
                .findFirst()
                .orElse(-1);
        SequencedMap<String, Path> found = new TreeMap<>();
        if (wildcard < 0 || Files.exists(literal)) {
            if (Files.isDirectory(literal)) {
                throw new IOException(pattern + " is a directory; name its files, as in " + literal.resolve("*.csv"));
            }
            literal.getFileSystem().provider().checkAccess(literal, AccessMode.READ);
            found.put(String.valueOf(literal.getFileName()), literal);
            return found;
        }
        int split = pattern.lastIndexOf('/', wildcard) + 1;
        Path base = Path.of(pattern.substring(0, split));
        String rest = pattern.substring(split);
        PathMatcher matcher = matcher(rest);
        if (Files.isDirectory(base)) {
            boolean takesHidden = rest.startsWith(".") || rest.contains("/.");
            Files.walkFileTree(
                    base,
                    Set.of(FileVisitOption.FOLLOW_LINKS),
                    rest.contains("**") ? Integer.MAX_VALUE : rest.split("/", -1).length,
                    new SimpleFileVisitor<>() {
                        @Override
                        public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                            if (!takesHidden && isHidden(base.relativize(directory))) {
                                return FileVisitResult.SKIP_SUBTREE;
                            }
                            entering.accept(directory);
                            return FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                            Path name = base.relativize(file);
                            if (attributes.isRegularFile()
                                    && matcher.matches(name)
                                    && (takesHidden || !isHidden(name))) {
                                found.put(name.toString(), file);
                            }
                            return FileVisitResult.CONTINUE;
                        }
                    });
        }
        if (found.isEmpty()) {
            throw new IOException("no file matches " + pattern);
        }
        return found;
    }

    static boolean isHidden(Path relative) {
        return IntStream.range(0, relative.getNameCount())
                .anyMatch(part -> relative.getName(part).toString().startsWith("."));
    }

    /** As in a shell, a double star also stands for no directory at all. */
    private static PathMatcher matcher(String glob) throws IOException {
        try {
            PathMatcher deep = FileSystems.getDefault().getPathMatcher("glob:" + glob);
            PathMatcher shallow = FileSystems.getDefault().getPathMatcher("glob:" + glob.replace("**/", ""));
            return file -> deep.matches(file) || shallow.matches(file);
        } catch (PatternSyntaxException problem) {
            throw new IOException(Messages.quote(glob) + " is not a glob: " + problem.getDescription(), problem);
        }
    }
}
