package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Views;

/** Writes out a product of two small matrices that differ from row to row, for which a call would cost more than the work. */
final class SmallProducts {
    private static final int MOST_TERMS = 4;
    private static final int MOST_RESULTS = 16;

    private SmallProducts() {}

    static Node rewrite(Node node) {
        if (!(node.op() instanceof Op.MatMul(int batch, int m, int k, int n))
                || node.source(1).isConstant()
                || k > MOST_TERMS
                || (long) m * n > MOST_RESULTS) {
            return node;
        }
        Node left = Views.reshape(node.source(0), Shape.of(batch, m, k));
        Node right = Views.reshape(node.source(1), Shape.of(batch, k, n));
        Node sum = node.like(0);
        for (int term = 0; term < k; term++) {
            sum = Views.slice(left, 2, term, 1, 1).fma(Views.slice(right, 1, term, 1, 1), sum);
        }
        return Views.reshape(sum, node.shape());
    }
}
