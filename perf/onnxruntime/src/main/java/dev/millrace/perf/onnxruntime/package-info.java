/** The cases on ONNX Runtime. */
@NullMarked
package dev.millrace.perf.onnxruntime;

import org.jspecify.annotations.NullMarked;
