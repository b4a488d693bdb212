/** What a type of device gives the scheduler and the runtime. */
@NullMarked
package dev.millrace.engine.device;

import org.jspecify.annotations.NullMarked;
