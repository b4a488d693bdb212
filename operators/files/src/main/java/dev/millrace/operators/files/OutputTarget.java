package dev.millrace.operators.files;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;

/** What an output's path names: a file, a device or pipe, or with {@code -} standard output. */
record OutputTarget(String name) {
    static final int BUFFER_BYTES = 1 << 16;

    OutputTarget {
        Path parent = Path.of(name).toAbsolutePath().getParent();
        if (Files.isDirectory(Path.of(name))) {
            throw new PipelineException("cannot write: " + Messages.quote(name) + " is a directory");
        }
        if (parent != null && !Files.isDirectory(parent)) {
            throw new PipelineException("cannot write " + name + ": there is no directory "
                    + Path.of(name).getParent());
        }
    }

    Path path() {
        return Path.of(name.equals("-") ? "/dev/stdout" : name);
    }

    boolean isFile() {
        return !name.equals("-")
                && !path().startsWith("/dev/stdout")
                && !path().startsWith("/dev/stderr")
                && (Files.isRegularFile(path()) || !Files.exists(path()));
    }

    boolean isGzip() {
        return Formats.isGzip(name);
    }

    /** The file behind any link, which is the one to replace. */
    Path resolved() throws IOException {
        return Files.exists(path()) ? path().toRealPath() : path().toAbsolutePath();
    }

    /** Makes an empty file for the output to wait in, which is no more open to others than the target is. */
    void createStandIn(Path file) throws IOException {
        boolean replaces = isFile() && Files.exists(path());
        if (replaces && !Files.isWritable(path())) {
            throw new AccessDeniedException(name);
        }
        Files.deleteIfExists(file);
        Files.createFile(file);
        PosixFileAttributeView posix = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        if (posix != null && (replaces || !isFile())) {
            posix.setPermissions(
                    replaces ? Files.getPosixFilePermissions(path()) : PosixFilePermissions.fromString("rw-------"));
        }
    }

    /** Compresses, if the name asks for that, and buffers. */
    OutputStream encode(OutputStream raw) throws IOException {
        return new BufferedOutputStream(isGzip() ? new GZIPOutputStream(raw, BUFFER_BYTES, true) : raw, BUFFER_BYTES);
    }

    /** Readies the file for more lines, and says whether it still needs the header. */
    boolean continues(byte[] header) throws IOException {
        if (!Files.exists(path()) || Files.size(path()) == 0) {
            return true;
        }
        try (InputStream in = FileInput.of(path()).peek()) {
            if (!Arrays.equals(in.readNBytes(header.length), header)) {
                throw new IOException(
                        name
                                + " has other columns, and a run that may not end adds to its output; move the file away, or choose another name");
            }
        }
        try (RandomAccessFile file = new RandomAccessFile(path().toFile(), "rw")) {
            file.seek(file.length() - 1);
            if (!isGzip() && file.read() != '\n') {
                file.write('\n');
            }
        }
        return false;
    }

    OutputStream openToAdd() throws IOException {
        if (!name.equals("-")) {
            return new FileOutputStream(path().toFile(), true);
        }
        PrintStream console = System.out;
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                console.write(bytes, offset, length);
                if (console.checkError()) {
                    throw new IOException("standard output is closed or full");
                }
            }
        };
    }
}
