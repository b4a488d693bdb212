/** The steps that go by event time: setting it, sorting by it, windows and joins. */
@NullMarked
package dev.millrace.operators.core.time;

import org.jspecify.annotations.NullMarked;
