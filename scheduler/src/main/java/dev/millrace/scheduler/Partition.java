package dev.millrace.scheduler;

import java.util.stream.IntStream;

/** The numbers from zero up, in sets that can be joined. */
final class Partition {
    private final int[] parent;

    Partition(int size) {
        parent = IntStream.range(0, size).toArray();
    }

    void join(int one, int other) {
        parent[root(one)] = root(other);
    }

    /** The member that stands for a set. */
    int root(int member) {
        int root = member;
        while (parent[root] != root) {
            parent[root] = parent[parent[root]];
            root = parent[root];
        }
        return root;
    }
}
