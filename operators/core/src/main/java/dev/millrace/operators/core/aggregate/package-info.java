/** Aggregates, each written once as a fold with a merge, for windows and rolling statistics alike. */
@NullMarked
package dev.millrace.operators.core.aggregate;

import org.jspecify.annotations.NullMarked;
