package dev.millrace.operators.core.aggregate;

/** What one step does with the states in the cells that its lists name. */
enum Operation {
    /** Adds the row to the cell. */
    ADD,

    /** Sets the first cell to the merge of the second and the third. */
    MERGE,

    /** Gives the row the results of the cell. */
    READ,

    /** Adds and then reads. */
    SCAN,

    /**
     * Sets the first cell to the row alone, and the second to the third with the row added. Gives the row the results of
     * merging the fourth with that.
     */
    SLIDE;

    /** The states of one step, in some form. A method may change the state that it is given first, and give that. */
    interface States<S> {
        S load(int list);

        /** The state of the row alone. */
        S row();

        S addRow(S state);

        S merge(S earlier, S later);

        /** Gives the state. */
        S store(int list, S state);

        void report(S state);
    }

    <S> void apply(States<S> on) {
        switch (this) {
            case ADD -> on.store(0, on.addRow(on.load(0)));
            case MERGE -> on.store(0, on.merge(on.load(1), on.load(2)));
            case READ -> on.report(on.load(0));
            case SCAN -> on.report(on.store(0, on.addRow(on.load(0))));
            case SLIDE -> {
                on.store(0, on.row());
                on.report(on.merge(on.load(3), on.store(1, on.addRow(on.load(2)))));
            }
        }
    }
}
