/** The formats whose rows are fixed runs of bytes: npy and WAV. */
@NullMarked
package dev.millrace.operators.files.binary;

import org.jspecify.annotations.NullMarked;
