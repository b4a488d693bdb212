/** The CSV case on DuckDB, which is no streaming engine but shows what the hardware allows. */
@NullMarked
package dev.millrace.perf.duckdb;

import org.jspecify.annotations.NullMarked;
