package dev.millrace.engine.graph;

/** Whether a stream ends, from most to least certain. */
public enum Extent {
    FINITE,
    /** May end or go on for ever, as standard input or a Publisher. */
    OPEN,
    ENDLESS
}
