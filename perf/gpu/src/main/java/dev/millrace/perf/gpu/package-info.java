/** The benchmarks that need a GPU. */
@NullMarked
package dev.millrace.perf.gpu;

import org.jspecify.annotations.NullMarked;
