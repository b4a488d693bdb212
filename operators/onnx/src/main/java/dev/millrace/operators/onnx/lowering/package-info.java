/** Writes ONNX operators as compositions of the tensor IR's primitives. */
@NullMarked
package dev.millrace.operators.onnx.lowering;

import org.jspecify.annotations.NullMarked;
