package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Node;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pass that is still being put together. It may read only what passes of lower levels have written. */
final class Draft {
    final int level;

    /** The generated work, or null for a library call. */
    final @Nullable Loop loop;

    /** The product or library call, if this is one. */
    final @Nullable Node head;

    /** The head's operands, each dense in memory. */
    final List<Access> operands;

    /** The nodes that a product will compute on its result. */
    final Set<Node> epilogue = new HashSet<>();

    Draft(int level, @Nullable Loop loop, @Nullable Node head, List<Access> operands) {
        this.level = level;
        this.loop = loop;
        this.head = head;
        this.operands = operands;
    }

    Loop loop() {
        return requireNonNull(loop);
    }

    /** Whether an element-wise node or a reduction over a domain can join this pass. */
    boolean accepts(Node node, Loop.Kind kind, Shape domain) {
        if (head != null) {
            return epilogue.contains(node);
        }
        return loop().domain.equals(domain) && loop().kind == kind && loop().size() < Loop.LARGEST;
    }

    /** Whether the loop that holds a value can also write it to a window of some memory. */
    boolean canWrite(Node value, Access target) {
        return head == null
                && loop().size() < Loop.LARGEST * 3 / 2
                && (loop().kind != Loop.Kind.VECTOR || target.innerStride(value.shape()) == 1);
    }
}
