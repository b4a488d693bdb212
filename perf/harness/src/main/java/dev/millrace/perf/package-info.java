/** The benchmark suite. Each system runs each case in a JVM of its own, on the same seeded data. */
@NullMarked
package dev.millrace.perf;

import org.jspecify.annotations.NullMarked;
