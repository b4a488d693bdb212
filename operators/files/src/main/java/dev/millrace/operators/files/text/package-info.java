/** CSV, TSV and JSON Lines, and the reading of numbers and times from text. */
@NullMarked
package dev.millrace.operators.files.text;

import org.jspecify.annotations.NullMarked;
