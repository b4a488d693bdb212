/** ONNX Runtime, for the models that are not imported. */
@NullMarked
package dev.millrace.operators.onnxruntime;

import org.jspecify.annotations.NullMarked;
