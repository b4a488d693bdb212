/** The two kinds of failure that users see, and the places they point at. */
@NullMarked
package dev.millrace.engine.error;

import org.jspecify.annotations.NullMarked;
