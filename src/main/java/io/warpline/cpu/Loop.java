package io.warpline.cpu;

import io.warpline.work.Slice;

/** One launch's loop over the items of a step. It can pause between any two of them. */
record Loop(long items, Body body) {

    /** Each call goes on where the last one ended, so it may keep its state. */
    interface Body {
        void run(long from, long to);
    }

    void runAll() {
        body.run(0, items);
    }

    void run(Slice slice) {
        body.run(slice.from(items), slice.to(items));
    }
}
