/** The event-time cases on Flink's DataStream API, in one JVM with a task slot for each core. */
@NullMarked
package dev.millrace.perf.flink;

import org.jspecify.annotations.NullMarked;
