package dev.millrace.engine.io;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.BatchOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** A file format. Formats are found through {@link java.util.ServiceLoader}. */
public interface Format {
    /** Its names, which are also its file extensions. */
    List<String> names();

    /** Whether files of two of its names can be read as one stream. */
    default boolean readsAlike(String name, String other) {
        return name.equals(other);
    }

    /** The options of its own that {@code read} takes. */
    default List<String> readOptions() {
        return List.of();
    }

    /** The options of its own that {@code write} takes. */
    default List<String> writeOptions() {
        return List.of();
    }

    /**
     * Whether a file is whole after every batch, so that an endless run can add to it. The encoder must then have no state, as
     * several threads use it at once.
     */
    default boolean appends() {
        return false;
    }

    /** Finds the schema that the inputs share, under one of this format's names. */
    Decoder decoder(String name, List<Input> inputs, Options options) throws IOException;

    /** Checks that a stream can be written, and gives the encoder for one output. It holds nothing until used. */
    Encoder encoder(String name, Schema schema, Options options);

    /** Reads inputs of a known schema, in any number of runs. */
    interface Decoder {
        Schema schema();

        /** The rows to a second of signal, where the inputs say. */
        default OptionalDouble sampleRate() {
            return OptionalDouble.empty();
        }

        /** As {@link dev.millrace.engine.graph.SourceStep#doubtfulText}. */
        default Map<String, String> doubtfulText() {
            return Map.of();
        }

        /** Writes an input's rows to the first columns of the emitter. */
        void read(Input input, BatchOutput out) throws IOException;
    }

    /** A decoder whose inputs are small and slow to decode, so that several are worked on at once. */
    interface PieceDecoder extends Decoder {
        /** Reads an input into memory, and gives the rest of the work. */
        ParallelDecoding.Piece fetch(Input input, BatchOutput out) throws IOException;

        @Override
        default void read(Input input, BatchOutput out) throws IOException {
            fetch(input, out).work().decode(out);
        }
    }

    /** Turns batches into the bytes of one output. */
    interface Encoder {
        /**
         * The first bytes of the output. Where the format does not append, they are asked for again at the end, and may
         * then differ in anything but length.
         */
        default byte[] header() {
            return new byte[0];
        }

        /** Borrows a batch, and has written all of it to the stream on return. */
        void write(Batch batch, OutputStream out) throws IOException;

        /** Saves what it knows of the batches so far, or restores that before any other call. */
        default void persist(State state) {}

        default void finish(OutputStream out) throws IOException {}

        /** Frees what is held, whether or not the output was finished. */
        default void close() {}
    }
}
