/** What the engine knows of models: which steps run one, and the runtimes that take those which are not imported. */
@NullMarked
package dev.millrace.engine.model;

import org.jspecify.annotations.NullMarked;
