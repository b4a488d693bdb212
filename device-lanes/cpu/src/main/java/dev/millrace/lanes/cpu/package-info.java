/** CPU lanes and their compiler. A program is rewritten into simpler primitives, cut into loops, and each loop is generated twice from one description: as scalar code, which runs at once, and as Vector API code, which takes over when the JIT compiler has finished with it. Both give the same bits. */
@NullMarked
package dev.millrace.lanes.cpu;

import org.jspecify.annotations.NullMarked;
