/** CUDA streams as lanes. */
@NullMarked
package dev.millrace.lanes.cuda;

import org.jspecify.annotations.NullMarked;
