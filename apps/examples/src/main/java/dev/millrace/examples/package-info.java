/** Short programs on the public API. Each also runs alone, as {@code millrace run FILE.java}. */
@NullMarked
package dev.millrace.examples;

import org.jspecify.annotations.NullMarked;
