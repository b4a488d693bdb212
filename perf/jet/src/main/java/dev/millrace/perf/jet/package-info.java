/** The window cases on Hazelcast Jet, as one member on loopback. */
@NullMarked
package dev.millrace.perf.jet;

import org.jspecify.annotations.NullMarked;
