/** The model step: a trained ONNX model applied to each row. */
@NullMarked
package dev.millrace.operators.onnx;

import org.jspecify.annotations.NullMarked;
