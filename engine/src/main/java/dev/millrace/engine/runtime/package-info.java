/** Runs a plan as a backpressured Reactor pipeline. */
@NullMarked
package dev.millrace.engine.runtime;

import org.jspecify.annotations.NullMarked;
