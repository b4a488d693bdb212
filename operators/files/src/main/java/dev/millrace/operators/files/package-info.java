/** Sources and sinks over files and standard streams, whatever their format. */
@NullMarked
package dev.millrace.operators.files;

import org.jspecify.annotations.NullMarked;
