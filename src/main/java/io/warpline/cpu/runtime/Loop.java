package io.warpline.cpu.runtime;

import io.warpline.work.Slice;

/** One launch's loop over the items of a step. It can pause between any two of them. */
public record Loop(long items, Body body) {

    /** Works on a range of items. A loop's own body gets its ranges in order, and so may keep its state between them. */
    public interface Body {
        void run(long from, long to);
    }

    public void run(Slice slice) {
        long from = slice.from(items);
        long to = slice.to(items);
        if (from < to) {
            body.run(from, to);
        }
    }
}
