package dev.millrace.perf.sweep;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rolling;
import dev.millrace.Sinks;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Ten times the rows, keys or steps. In place of a plain loop stands the smaller run's time, ten times over. */
record ScalingTrials(Millrace engine) {
    private static final int ROWS = 400_000;
    private static final Type VALUE = Type.of(DType.F64);

    List<Trial> list() {
        List<Trial> trials = new ArrayList<>();
        for (Step step : Step.ALL) {
            trials.add(tenfold(
                    "rows through " + step.name(),
                    factor -> seconds(step, Input.seeded(factor * ROWS, 1000, true, VALUE))));
            trials.add(tenfold(
                    "keys through " + step.name(),
                    factor -> seconds(step, Input.seeded(ROWS, factor * 20_000, true, VALUE))));
        }
        trials.add(tenfold(
                "steps that fuse", factor -> chain(30 * factor, flow -> flow.map("value", "abs(value - 1)"))));
        trials.add(tenfold(
                "steps with state",
                factor -> chain(
                        10 * factor,
                        flow -> flow.rolling(Rolling.rows(2).by("key").compute("value", "max(value)")))));
        return trials;
    }

    private interface Sized {
        double seconds(int factor) throws Exception;
    }

    private static Trial tenfold(String name, Sized work) {
        return new Trial("tenfold", name, () -> new Trial.Times(work.seconds(10), 10 * work.seconds(1)));
    }

    private double seconds(Step step, Input input) throws Exception {
        return Stopwatch.seconds(() -> Sums.ofBatches(engine, step.over(input::into)));
    }

    private double chain(int count, UnaryOperator<Flow> step) throws Exception {
        Input input = Input.seeded(ROWS / 4, 1000, false, VALUE);
        return Stopwatch.seconds(() -> {
            Flow flow = input.into(Pipeline.named("sweep"));
            for (int i = 0; i < count; i++) {
                flow = step.apply(flow);
            }
            engine.run(flow.write(Sinks.discard()).pipeline()).await();
        });
    }
}
