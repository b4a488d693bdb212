package dev.millrace;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.operators.core.match.LookupStep;
import dev.millrace.operators.core.match.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A reference table for {@link Flow#lookup}, which reads it once, when the step is added. Each method gives a changed copy. */
public final class Lookup {
    private final Source source;
    private final Options options;

    private Lookup(Source source, Options options) {
        this.source = source;
        this.options = options;
    }

    /** The rows of a finite source, such as a file. */
    public static Lookup in(Source source) {
        return new Lookup(source.besides("by", "table_by", "fill"), Options.NONE);
    }

    /** Records, whose components are the columns. */
    public static <T> Lookup in(List<? extends T> rows, Class<T> type) {
        return in(Sources.of(rows, type));
    }

    /** The columns that both sides have, and whose values no two rows of the table share. */
    public Lookup by(String... keys) {
        return new Lookup(source, options.with("by", List.of(keys)));
    }

    /** The table's own names for the keys, in their order, where they differ from the stream's. */
    public Lookup tableBy(String... keys) {
        return new Lookup(source, options.with("table_by", List.of(keys)));
    }

    /** Keeps unmatched rows, with this value in a column and missing values in those that have no fill. */
    public Lookup fill(String column, Object value) {
        return fill(options.nested("fill").with(column, value).toMap());
    }

    /** Keeps unmatched rows, with one value in every column, or with those that a map gives by column. */
    public Lookup fill(Object values) {
        return new Lookup(source, options.with("fill", values));
    }

    List<Step> steps(Pipeline pipeline, Schema stream) {
        List<String> keys = options.names("by");
        List<String> tableKeys = options.has("table_by") ? options.names("table_by") : keys;
        if (tableKeys.size() != keys.size()) {
            throw new PipelineException("'table_by' must name as many columns as 'by' does");
        }
        Flow rows = pipeline.aside("lookup").read(source);
        // A key that is text in the stream is text in the table too, even if all of them there look like numbers.
        Source typed = source;
        for (int i = 0; i < keys.size(); i++) {
            String key = tableKeys.get(i);
            if (stream.type(keys.get(i)).element() == DType.STRING
                    && rows.schema().has(key)
                    && rows.schema().type(key).element().isNumeric()) {
                typed = typed.column(key, "string");
            }
        }
        rows = typed.equals(source) ? rows : pipeline.aside("lookup").read(typed);
        SourceStep reading = (SourceStep) rows.pipeline().vertex(0).step();
        List<Path> files = reading.files();
        String name = files.size() == 1 ? files.getFirst().toString() : "the table";
        if (rows.pipeline().vertex(0).extent() != Extent.FINITE) {
            throw new PipelineException("the table must come from a source that ends; say so with 'finite' if it does");
        }
        pipeline.protect(files);
        for (String key : tableKeys) {
            if (!rows.schema().has(key)) {
                throw new PipelineException(name + " has no column " + Messages.quote(key) + ", only " + rows.schema()
                        + "; 'table_by' gives the table's own names for the keys");
            }
        }
        return LookupStep.around(
                new Table(name, renamed(rows.schema(), tableKeys, keys), keys, read(rows, name)),
                reading.doubtfulText(),
                stream,
                options);
    }

    /** The keys take the stream's names, and any other column that has one of those gives way. */
    private static Schema renamed(Schema table, List<String> tableKeys, List<String> keys) {
        SequencedMap<String, Type> columns = new LinkedHashMap<>();
        for (String column : table.names()) {
            int key = tableKeys.indexOf(column);
            String name = key >= 0 ? keys.get(key) : keys.contains(column) ? column + "_right" : column;
            if (columns.put(name, table.type(column)) != null) {
                throw new PipelineException("with 'table_by', two columns would be named " + Messages.quote(name));
            }
        }
        return new Schema(columns);
    }

    private static List<Batch> read(Flow rows, String name) {
        List<Batch> batches = new ArrayList<>();
        long bytes = 0;
        AtomicReference<@Nullable BadRow> firstBad = new AtomicReference<>();
        rows.pipeline().rejects().subscribe(bad -> firstBad.compareAndSet(null, bad));
        try (Millrace engine = Millrace.builder().lanes(1).device("cpu").start()) {
            for (Rows part : engine.flux(rows).toIterable(1)) {
                batches.add(part.offHeap().batch());
                bytes += part.batch().columns().stream()
                        .mapToLong(column -> column.data().byteSize()
                                + (column.type().element() == DType.STRING
                                        ? column.text().byteSize()
                                        : 0))
                        .sum();
                if (bytes > Table.MOST_BYTES) {
                    throw new PipelineException(name + " is larger than " + Units.formatSize(Table.MOST_BYTES));
                }
            }
        } catch (RunException problem) {
            throw new PipelineException("cannot load " + name + ": " + problem.getMessage(), problem);
        }
        BadRow bad = firstBad.get();
        if (bad != null) {
            throw new PipelineException("the table has a bad row at " + bad.place() + ": " + bad.describe());
        }
        return batches;
    }
}
