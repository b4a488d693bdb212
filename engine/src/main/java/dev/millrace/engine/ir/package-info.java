/** The tensor IR: a few primitives over one row, and the interpreter that defines what they mean. */
@NullMarked
package dev.millrace.engine.ir;

import org.jspecify.annotations.NullMarked;
