package dev.millrace.engine.model;

/** A step that runs a model, or a part of one. */
public interface ModelStep {
    /** Says what runs the model, and why. */
    String runtime();
}
