/** The pipeline file, which builds its graph through the DSL. */
@NullMarked
package dev.millrace.yaml;

import org.jspecify.annotations.NullMarked;
