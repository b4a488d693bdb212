/** Turns a graph into a plan, and explains it. */
@NullMarked
package dev.millrace.scheduler;

import org.jspecify.annotations.NullMarked;
