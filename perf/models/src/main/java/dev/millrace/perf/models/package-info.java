/** The model cases, and Millrace on them. */
@NullMarked
package dev.millrace.perf.models;

import org.jspecify.annotations.NullMarked;
