/** Element types, shapes, schemas and single values. */
@NullMarked
package dev.millrace.engine.data;

import org.jspecify.annotations.NullMarked;
