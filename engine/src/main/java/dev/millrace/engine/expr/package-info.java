/** Expressions: their syntax, their types, and their lowering to the tensor IR. */
@NullMarked
package dev.millrace.engine.expr;

import org.jspecify.annotations.NullMarked;
