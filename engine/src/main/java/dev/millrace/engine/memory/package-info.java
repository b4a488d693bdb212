/** Off-heap memory under a budget. */
@NullMarked
package dev.millrace.engine.memory;

import org.jspecify.annotations.NullMarked;
