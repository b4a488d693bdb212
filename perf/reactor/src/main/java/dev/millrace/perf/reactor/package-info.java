/** The cases as plain loops in a parallel Flux. */
@NullMarked
package dev.millrace.perf.reactor;

import org.jspecify.annotations.NullMarked;
