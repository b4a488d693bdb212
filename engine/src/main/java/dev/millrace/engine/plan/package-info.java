/** A graph as the scheduler arranged it: stages, their lanes and their memory. */
@NullMarked
package dev.millrace.engine.plan;

import org.jspecify.annotations.NullMarked;
