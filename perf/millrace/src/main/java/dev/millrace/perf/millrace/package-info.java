/** The cases on Millrace's public API, with its default settings. */
@NullMarked
package dev.millrace.perf.millrace;

import org.jspecify.annotations.NullMarked;
