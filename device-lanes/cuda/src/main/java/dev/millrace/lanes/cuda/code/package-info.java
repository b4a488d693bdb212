/** Renders the tensor IR as CUDA C. Nothing here needs a driver. */
@NullMarked
package dev.millrace.lanes.cuda.code;

import org.jspecify.annotations.NullMarked;
