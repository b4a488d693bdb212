package dev.millrace.service.ingest;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.checkpoint.Disk;
import dev.millrace.engine.error.Messages;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The requests that one input has acknowledged, in a log on disk. A position is a count of bytes, and each file is
 * named by the position at which it starts. Writers append under this object's lock and then share one sync; the reader
 * sees only what has been synced. No channel is used, as the interrupt that stops a source would close it.
 */
final class Inbox implements Closeable {
    /** "MRI" and the format's version. */
    private static final int MAGIC = 0x4d524901;

    private static final int HEADER_BYTES = 3 * Integer.BYTES;
    private static final long FILE_BYTES = 8 << 20;
    private static final String LOG = ".log";
    private static final String COMMITTED = "committed";

    private final Path directory;
    private final TreeSet<Long> starts = new TreeSet<>();
    private final Object syncing = new Object();
    private RandomAccessFile last;
    private long end;
    private long durable;
    private volatile long read;
    private long committed;
    private @Nullable IOException closed;

    Inbox(Path directory, Consumer<String> onNotice) throws IOException {
        this.directory = Disk.createDirectories(directory);
        Disk.list(directory).stream()
                .map(file -> String.valueOf(file.getFileName()))
                .filter(name -> name.matches("\\d{18}" + Pattern.quote(LOG)))
                .forEach(name -> starts.add(Long.valueOf(name.replace(LOG, ""))));
        last = begin(starts.isEmpty() ? 0 : starts.getLast());
        long whole = 0;
        while (next(last) != null) {
            whole = last.getFilePointer();
        }
        if (whole < last.length()) {
            onNotice.accept("dropped the last " + Messages.count(last.length() - whole, "byte") + " of "
                    + file(starts.getLast())
                    + ", which are not a whole request; a crash before the acknowledgement leaves those");
            last.setLength(whole);
        }
        last.getFD().sync();
        end = starts.getLast() + whole;
        durable = end;
        Path mark = directory.resolve(COMMITTED);
        String marked = Files.exists(mark) ? Files.readString(mark, StandardCharsets.ISO_8859_1) : "";
        committed = Math.clamp(marked.matches("\\d{1,18}") ? Long.parseLong(marked) : 0, starts.getFirst(), end);
        read = committed;
    }

    private RandomAccessFile begin(long start) throws IOException {
        RandomAccessFile file = new RandomAccessFile(file(start).toFile(), "rw");
        starts.add(start);
        Disk.sync(directory);
        return file;
    }

    private Path file(long start) {
        return directory.resolve(String.format(Locale.ROOT, "%018d", start) + LOG);
    }

    /** The record at a file's pointer, unless it is cut short or damaged. */
    private static byte @Nullable [] next(RandomAccessFile file) throws IOException {
        long room = file.length() - file.getFilePointer() - HEADER_BYTES;
        if (room < 0) {
            return null;
        }
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        file.readFully(header.array());
        int magic = header.getInt();
        int length = header.getInt();
        // There is no version 0, but a power cut can leave zeros from any byte on.
        if (magic != MAGIC && magic >> Byte.SIZE == MAGIC >> Byte.SIZE && (byte) magic != 0) {
            throw new IOException("the posted rows were stored by another version of Millrace");
        }
        if (magic != MAGIC || length < 0 || length > room) {
            return null;
        }
        byte[] record = new byte[length];
        file.readFully(record);
        return checksum(record) == header.getInt() ? record : null;
    }

    private static int checksum(byte[] record) {
        return (int) Disk.checksum(MemorySegment.ofArray(record));
    }

    /** Gives the position to {@link #sync} to. If it throws, nothing was added. */
    synchronized long append(byte[] record) throws IOException {
        checkOpen();
        long offset = end - starts.getLast();
        try {
            last.seek(offset);
            last.write(ByteBuffer.allocate(HEADER_BYTES)
                    .putInt(MAGIC)
                    .putInt(record.length)
                    .putInt(checksum(record))
                    .array());
            last.write(record);
        } catch (IOException problem) {
            last.setLength(offset);
            throw problem;
        }
        end += HEADER_BYTES + record.length;
        return end;
    }

    /** Returns once a crash cannot lose what lies before a position. Only this method changes the last file. */
    void sync(long position) throws IOException {
        synchronized (syncing) {
            long target;
            synchronized (this) {
                if (durable >= position) {
                    return;
                }
                checkOpen();
                target = end;
            }
            try {
                last.getFD().sync();
                settle(target);
            } catch (IOException problem) {
                // After a failed sync, a later one may succeed without the data.
                refuse(problem);
                throw problem;
            }
        }
    }

    private synchronized void settle(long synced) throws IOException {
        durable = synced;
        if (end - starts.getLast() >= FILE_BYTES) {
            last.getFD().sync();
            durable = end;
            last.close();
            last = begin(end);
        }
        notifyAll();
    }

    private void checkOpen() throws IOException {
        if (closed != null) {
            throw new IOException(Messages.reason(closed), closed);
        }
    }

    synchronized long unreadBytes() {
        return end - read;
    }

    /** Waits until less than this much is unread, and says whether that came about. */
    synchronized boolean awaitUnreadBelow(long bytes, long deadlineNs) throws InterruptedException {
        while (end - read >= bytes && closed == null && deadlineNs - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadlineNs - System.nanoTime());
        }
        return end - read < bytes || closed != null;
    }

    synchronized long committed() {
        return committed;
    }

    synchronized boolean holds(long position) {
        return position >= starts.getFirst() && position <= durable;
    }

    synchronized boolean isAllCommitted() {
        return committed == end;
    }

    /** Forgets the files before a position. The mark serves only a source whose own saved position was discarded. */
    synchronized void commit(long position) throws IOException {
        if (position > committed) {
            committed = position;
            Files.move(
                    Files.writeString(directory.resolve(COMMITTED + ".new"), String.valueOf(position)),
                    directory.resolve(COMMITTED),
                    StandardCopyOption.ATOMIC_MOVE);
            while (starts.size() > 1 && requireNonNull(starts.higher(starts.getFirst())) <= position) {
                Files.delete(file(starts.removeFirst()));
            }
        }
    }

    private synchronized void refuse(IOException reason) {
        closed = reason;
        notifyAll();
    }

    @Override
    public void close() throws IOException {
        synchronized (syncing) {
            refuse(new IOException("the input is closed"));
            last.close();
        }
    }

    /** Reads the records in order. There is one at a time. */
    final class Cursor implements Closeable {
        private long position;
        private long start = -1;
        private @Nullable RandomAccessFile file;

        Cursor(long from) {
            position = from;
            read = from;
        }

        long position() {
            return position;
        }

        boolean hasNext() {
            synchronized (Inbox.this) {
                return position < durable;
            }
        }

        /** Waits for a record. */
        byte[] take() throws IOException, InterruptedException {
            long holder = awaitFile();
            if (file == null || holder != start) {
                close();
                start = holder;
                file = new RandomAccessFile(file(start).toFile(), "r");
                file.seek(position - start);
            }
            byte[] record = next(file);
            if (record == null) {
                throw new IOException(file(start) + " is damaged at byte " + (position - start));
            }
            position += HEADER_BYTES + record.length;
            return record;
        }

        private long awaitFile() throws InterruptedException {
            synchronized (Inbox.this) {
                read = position;
                Inbox.this.notifyAll();
                while (position >= durable) {
                    Inbox.this.wait();
                }
                return requireNonNull(starts.floor(position));
            }
        }

        @Override
        public void close() throws IOException {
            if (file != null) {
                file.close();
            }
        }
    }
}
