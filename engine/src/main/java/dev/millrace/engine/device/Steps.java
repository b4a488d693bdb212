package dev.millrace.engine.device;

import java.util.Objects;

/** Up to {@link #MOST} steps of an {@link Update}. Each has a row, counted from the first, and a record in each list. */
public final class Steps {
    public static final int MOST = 512;

    /** Stands for a list that names each step's row. */
    public static final int ROWS = -1;

    /** Where the array has the number of steps, the first row, and a number that the device may use. */
    public static final int COUNT = 0;

    public static final int FIRST_ROW = 1;
    public static final int SPARE = 2;

    private final int[] array;

    public Steps(int lists) {
        array = new int[start(lists)];
    }

    /** Where a list starts in the array. */
    public static int start(int list) {
        return SPARE + 1 + list * MOST;
    }

    /** All of it in the form that generated code reads. */
    public int[] array() {
        return array;
    }

    public int count() {
        return array[COUNT];
    }

    public Steps count(int count) {
        array[COUNT] = Objects.checkIndex(count, MOST + 1);
        return this;
    }

    public Steps firstRow(int row) {
        array[FIRST_ROW] = row;
        return this;
    }

    public int get(int list, int step) {
        return list == ROWS ? array[FIRST_ROW] + step : array[start(list) + step];
    }

    public void set(int list, int step, int record) {
        array[start(list) + step] = record;
    }

    /** Fills a list from a position in some records. */
    public Steps list(int list, int[] records, int from) {
        System.arraycopy(records, from, array, start(list), count());
        return this;
    }
}
