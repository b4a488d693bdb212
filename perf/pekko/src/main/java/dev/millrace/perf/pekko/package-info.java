/** The cases as plain loops in Pekko Streams. */
@NullMarked
package dev.millrace.perf.pekko;

import org.jspecify.annotations.NullMarked;
