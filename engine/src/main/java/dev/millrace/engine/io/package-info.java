/** What a file format provides, and what it is given. */
@NullMarked
package dev.millrace.engine.io;

import org.jspecify.annotations.NullMarked;
