/** Arrow's IPC files and streams. */
@NullMarked
package dev.millrace.operators.arrow;

import org.jspecify.annotations.NullMarked;
