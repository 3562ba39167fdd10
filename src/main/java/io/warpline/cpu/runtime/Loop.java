package io.warpline.cpu.runtime;

import io.warpline.work.Slice;
import java.util.List;
import java.util.function.LongConsumer;

/** One launch's loop over the items of a step. It can pause between any two of them. */
public record Loop(long items, Body body) {

    /** Works on a range of items. A loop's own body gets its ranges in order, and so may keep its state between them. */
    public interface Body {
        void run(long from, long to);

        static Body ofEach(LongConsumer work) {
            return (from, to) -> {
                for (long item = from; item < to; item++) {
                    work.accept(item);
                }
            };
        }
    }

    /** The items of several loops, each of which starts when the one before has ended. */
    public static Loop inTurn(List<Loop> loops) {
        return new Loop(loops.stream().mapToLong(Loop::items).sum(), (from, to) -> {
            long start = 0;
            for (Loop loop : loops) {
                loop.run(Math.max(from - start, 0), Math.min(to - start, loop.items));
                start += loop.items;
            }
        });
    }

    public void run(Slice slice) {
        run(slice.from(items), slice.to(items));
    }

    private void run(long from, long to) {
        if (from < to) {
            body.run(from, to);
        }
    }
}
