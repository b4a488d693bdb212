package dev.millrace.engine.error;

import org.jspecify.annotations.Nullable;

/** A mistake in a pipeline or its settings, or an input that cannot be opened. Nothing has run. */
public final class PipelineException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean located;
    private final transient @Nullable Origin near;

    public PipelineException(String message) {
        this(message, null);
    }

    public PipelineException(String message, @Nullable Throwable cause) {
        this(message, cause, false, null);
    }

    private PipelineException(String message, @Nullable Throwable cause, boolean located, @Nullable Origin near) {
        super(message, cause);
        this.located = located;
        this.near = near;
    }

    /** This mistake with a line that is more exact than its step's, if there is one. */
    public PipelineException near(@Nullable Origin line) {
        return new PipelineException(String.valueOf(getMessage()), getCause(), located, near == null ? line : near);
    }

    /** This mistake pinned to a line, unless a more exact one is already known. */
    public PipelineException at(Origin origin, String subject) {
        return located
                ? this
                : new PipelineException(
                        (near == null ? origin : near).describe(subject, String.valueOf(getMessage())),
                        getCause(),
                        true,
                        null);
    }
}
