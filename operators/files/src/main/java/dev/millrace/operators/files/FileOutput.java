package dev.millrace.operators.files;

import dev.millrace.engine.graph.Output;
import java.io.IOException;
import java.io.OutputStream;

/** Items that are encoded into a destination. */
abstract class FileOutput<T> implements Output<T> {
    final Destination destination;

    FileOutput(Destination destination) {
        this.destination = destination;
    }

    abstract void encode(T item, OutputStream out) throws IOException;

    @Override
    public void write(T item) throws IOException {
        encode(item, destination.stream());
        destination.publish();
    }

    @Override
    public void prepare() throws IOException {
        destination.prepare(new byte[0]);
    }

    @Override
    public void commit() throws IOException {
        destination.commit();
    }

    @Override
    public void close() throws IOException {
        destination.close();
    }
}
