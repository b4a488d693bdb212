/** Off-heap building blocks for keyed state, with no object for a row or a key. */
@NullMarked
package dev.millrace.engine.state;

import org.jspecify.annotations.NullMarked;
