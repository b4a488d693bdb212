/** The Java DSL. Start at {@link dev.millrace.Pipeline} and {@link dev.millrace.Millrace}. */
@NullMarked
package dev.millrace;

import org.jspecify.annotations.NullMarked;
