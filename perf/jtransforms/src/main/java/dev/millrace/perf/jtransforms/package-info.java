/** The spectrum case on JTransforms. */
@NullMarked
package dev.millrace.perf.jtransforms;

import org.jspecify.annotations.NullMarked;
