/** A pipeline as a typed, immutable graph of steps, and what each kind of step must provide. */
@NullMarked
package dev.millrace.engine.graph;

import org.jspecify.annotations.NullMarked;
