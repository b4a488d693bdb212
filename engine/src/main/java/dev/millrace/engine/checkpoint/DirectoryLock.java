package dev.millrace.engine.checkpoint;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps every other run, of this process or another, out of a directory. */
public final class DirectoryLock implements Closeable {
    /** Closing any channel to a file drops all of a process's locks on it, so a second one must never be opened. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private static final String FILE = "lock";

    private final Path directory;
    private final FileChannel file;

    private DirectoryLock(Path directory, FileChannel file) {
        this.directory = directory;
        this.file = file;
    }

    /** Makes the directory if need be. The system lets go of the lock when the process dies. */
    public static DirectoryLock take(Path path) throws IOException {
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new IOException("it is not a directory");
        }
        Path directory = Disk.createDirectories(path).toRealPath();
        if (!HELD.add(directory)) {
            throw new IOException("another run in this process is using it");
        }
        try {
            FileChannel file =
                    FileChannel.open(directory.resolve(FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (file.tryLock() == null) {
                file.close();
                throw new IOException("another process is using it");
            }
            return new DirectoryLock(directory, file);
        } catch (IOException problem) {
            HELD.remove(directory);
            throw problem;
        }
    }

    /** Whether some run has taken the directory, now or before. */
    public static boolean isMarked(Path directory) {
        return Files.exists(directory.resolve(FILE));
    }

    @Override
    public void close() throws IOException {
        try {
            file.close();
        } finally {
            HELD.remove(directory);
        }
    }
}
