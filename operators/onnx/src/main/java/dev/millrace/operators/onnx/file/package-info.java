/** Reads ONNX files. */
@NullMarked
package dev.millrace.operators.onnx.file;

import org.jspecify.annotations.NullMarked;
