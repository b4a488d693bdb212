package dev.millrace.operators.files;

import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The files that a path stands for, by their names below the part of the path that has no wildcard. */
final class Glob {
    private Glob() {}

    static SequencedMap<String, Path> expand(String pattern) throws IOException {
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
            literal.getFileSystem().provider().checkAccess(literal, java.nio.file.AccessMode.READ);
            found.put(String.valueOf(literal.getFileName()), literal);
            return found;
        }
        int split = pattern.lastIndexOf('/', wildcard) + 1;
        Path base = Path.of(pattern.substring(0, split));
        String rest = pattern.substring(split);
        PathMatcher matcher = matcher(rest);
        if (Files.isDirectory(base)) {
            try (Stream<Path> files = Files.walk(
                    base,
                    rest.contains("**") ? Integer.MAX_VALUE : rest.split("/", -1).length,
                    java.nio.file.FileVisitOption.FOLLOW_LINKS)) {
                files.filter(file -> Files.isRegularFile(file) && matcher.matches(base.relativize(file)))
                        .filter(file -> rest.startsWith(".")
                                || !String.valueOf(file.getFileName()).startsWith("."))
                        .forEach(file -> found.put(base.relativize(file).toString(), file));
            }
        }
        if (found.isEmpty()) {
            throw new IOException("no file matches " + pattern);
        }
        return found;
    }

    /** As in a shell, a double star also stands for no directory at all. */
    private static PathMatcher matcher(String glob) throws IOException {
        try {
            PathMatcher deep = FileSystems.getDefault().getPathMatcher("glob:" + glob);
            PathMatcher shallow = FileSystems.getDefault().getPathMatcher("glob:" + glob.replace("**/", ""));
            return file -> deep.matches(file) || shallow.matches(file);
        } catch (java.util.regex.PatternSyntaxException problem) {
            throw new IOException(Messages.quote(glob) + " is not a glob: " + problem.getDescription(), problem);
        }
    }
}
