package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import java.util.List;
import java.util.stream.LongStream;

/** Where the elements of a loop's domain lie in a slot. Offset and strides count elements. */
record Access(Slot slot, long offset, List<Long> strides) {
    static Access of(Slot slot, long offset, long[] strides) {
        return new Access(slot, offset, LongStream.of(strides).boxed().toList());
    }

    DType element() {
        return slot.node().element();
    }

    /** The stride along an axis of the domain, where -1 is the axis of rows. */
    long stride(int axis) {
        return axis < 0 ? slot.rowStride() : strides.get(axis);
    }

    /** The stride along the last axis that has more than one entry. */
    long innerStride(Shape domain) {
        int axis = domain.rank() - 1;
        while (axis >= 0 && domain.dim(axis) == 1) {
            axis--;
        }
        return stride(axis);
    }

    /** The address of a row's first element. */
    long address(long[] slots, int row) {
        return slots[slot.id()] + row * slot.rowBytes() + offset * element().bytes();
    }
}
