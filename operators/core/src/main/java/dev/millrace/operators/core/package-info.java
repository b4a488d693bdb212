/** The steps that reshape, combine and pace streams. */
@NullMarked
package dev.millrace.operators.core;

import org.jspecify.annotations.NullMarked;
