package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Unchecked;
import dev.millrace.engine.state.Words;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The value from some rows back. Its readings are that value, and then whether there was one. */
final class LagRoller extends RingRoller {
    private final Measure measure;
    private final int back;
    private final int column;
    private final Texts texts;

    LagRoller(Measure measure, int back, StepContext context) {
        super(context.pool(), measure.elements());
        this.measure = measure;
        this.back = back;
        column = context.inputs().getFirst().indexOf(measure.input());
        texts = new Texts(context.pool());
        for (int element = 0; element < measure.elements(); element++) {
            Words.write(
                    cells.at(Cells.BLANK) + element,
                    Encoding.of(measure.type().element()).missing());
        }
    }

    @Override
    public List<Column> roll(KeyedBatch rows) {
        rings.growTo(rows.keys);
        texts.sweep(cells.size(), replacement -> cells.replaceAll(0, replacement));
        Column values = texts.words(rows.batch.column(column), rows.size);
        Column lagged = texts.allocate(measure.type(), rows.size);
        byte[] found = new byte[rows.size];
        lag(rows, Words.originOf(values.data()), Words.originOf(lagged.data()), found);
        values.release();
        List<Column> results = new ArrayList<>(List.of(texts.column(measure.type(), rows.size, lagged)));
        if (measure.readings().size() > 1) {
            results.add(texts.allocate(Type.of(DType.BOOL), rows.size));
            results.getLast().data().copyFrom(MemorySegment.ofArray(found));
        }
        return results;
    }

    private void lag(KeyedBatch rows, long values, long lagged, byte[] found) {
        long elements = cells.width;
        for (int row = 0; row < rows.size; row++) {
            rings.select(rows.keyOfRow[row]);
            boolean restarts = rows.restarts.get(row);
            boolean isFound = !restarts && rings.next() - rings.oldest() == back;
            found[row] = (byte) (isFound ? 1 : 0);
            copy(cells.at(isFound ? rings.slot(rings.oldest()) : Cells.BLANK), lagged + row * elements, elements);
            copy(values + row * elements, word(rings.push(restarts ? 1 : back)), elements);
        }
    }

    private static void copy(long from, long to, long words) {
        Unchecked.copy(from * Long.BYTES, to * Long.BYTES, words * Long.BYTES);
    }

    @Override
    public void persist(State state) {
        super.persist(state);
        texts.persist(state);
    }

    @Override
    public void close() {
        super.close();
        texts.close();
    }
}
