package dev.millrace.engine.batch;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What devices hold of a batch's host columns. Views share it, so a batch that two chains need is uploaded once. Those
 * chains take the batch on one lane, whose order makes the second wait for the upload.
 */
public final class DeviceCopies {
    private record Copy(Object lane, long hostAddress, Column column) {}

    private final List<Object> lanes = new ArrayList<>();
    private final List<Copy> copies = new ArrayList<>();
    private int references = 1;

    DeviceCopies() {}

    /** The lane among these that already has the batch, or else the proposed one, which has it from now on. */
    public synchronized <L> L laneAmong(List<L> candidates, L proposed) {
        for (Object lane : lanes) {
            int known = candidates.indexOf(lane);
            if (known >= 0) {
                return candidates.get(known);
            }
        }
        lanes.add(proposed);
        return proposed;
    }

    /** A view of the column as the lane's device has it, if it does, which the caller must release. */
    public synchronized @Nullable Column find(Column column, int rows, Object lane) {
        if (!column.isOnHost()) {
            return column.share();
        }
        for (Copy copy : copies) {
            long offset = column.data().address() - copy.hostAddress();
            if (copy.lane().equals(lane)
                    && column.data().isNative()
                    && offset >= 0
                    && offset + column.data().byteSize() <= copy.column().data().byteSize()) {
                return copy.column().view(column.type(), offset, rows);
            }
        }
        return null;
    }

    /** Borrows both columns. */
    public synchronized void add(Column onHost, Column onDevice, Object lane) {
        if (onHost.isOnHost() && onHost.data().isNative()) {
            copies.add(new Copy(lane, onHost.data().address(), onDevice.share()));
        }
    }

    synchronized DeviceCopies retain() {
        references++;
        return this;
    }

    synchronized void release() {
        if (--references == 0) {
            copies.forEach(copy -> copy.column().release());
        }
    }
}
