/** Batches of rows in off-heap columns, and the other signals that travel with them. */
@NullMarked
package dev.millrace.engine.batch;

import org.jspecify.annotations.NullMarked;
