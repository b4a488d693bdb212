package dev.millrace.operators.onnx;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.ir.Program;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Calls an imported model through a kernel on the step's device. */
final class KernelCalls implements Calls {
    private final List<String> reasons;
    private final Kernel.Loaded kernel;
    private final Lane lane;

    /** The program's last outputs are a flag for each of the reasons. */
    KernelCalls(Program program, List<String> reasons, StepContext context) {
        this.reasons = reasons;
        kernel = context.device().compile(program).load(context.pool(), context.batchRows());
        lane = context.lanes().getFirst();
    }

    @Override
    public List<Column> run(Batch inputs, ObjIntConsumer<String> failed) {
        List<Column> results = kernel.run(inputs, lane);
        int outputs = results.size() - reasons.size();
        for (int fault = 0; fault < reasons.size(); fault++) {
            Column flags = results.get(outputs + fault);
            for (int row = 0; row < inputs.rows(); row++) {
                if (flags.getLong(row) != 0) {
                    failed.accept(reasons.get(fault), row);
                }
            }
            flags.release();
        }
        return results.subList(0, outputs);
    }

    @Override
    public void close() {
        kernel.close();
    }
}
