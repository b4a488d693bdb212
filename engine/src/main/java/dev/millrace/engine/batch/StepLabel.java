package dev.millrace.engine.batch;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.Origin;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;

/** How errors name a step and point at its line. */
public record StepLabel(String name, Origin origin) {
    public PipelineException mistake(String problem) {
        return mistake(new PipelineException(problem));
    }

    public PipelineException mistake(PipelineException problem) {
        return problem.at(origin, toString());
    }

    public RunException failure(Throwable cause) {
        return RunException.at(origin, toString(), cause);
    }

    @Override
    public String toString() {
        return "step " + Messages.quote(name);
    }
}
