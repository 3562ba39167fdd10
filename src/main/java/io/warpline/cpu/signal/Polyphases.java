package io.warpline.cpu.signal;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.ProductSum;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;

/** {@link Primitive.Polyphase}. Its items are the target's elements. */
public final class Polyphases implements Loop.Body {
    private static final double NANOS_PER_TERM = 1.5;

    private final Primitive.Polyphase filter;
    private final LoopNest lines;
    private final long count;
    private final long length;
    private final long tapCount;
    private final Doubles source;
    private final Doubles taps;
    private final Doubles target;
    private final ProductSum sum;

    private Polyphases(Primitive.Polyphase filter, Frame frame) {
        this.filter = filter;
        this.lines = filter.lines();
        this.count = filter.count();
        this.length = filter.source().length(-1);
        this.tapCount = filter.taps().length(-1);
        this.source = new Doubles(frame, filter.source().buffer());
        this.taps = new Doubles(frame, filter.taps().buffer());
        this.target = new Doubles(frame, filter.target());
        this.sum = new ProductSum(filter.target().dtype());
    }

    public static Loop over(Primitive.Polyphase filter, Frame frame, Cores cores) {
        return cores.loop(
                frame.elementCount(filter.target()),
                NANOS_PER_TERM * (double) filter.terms(),
                () -> new Polyphases(filter, frame));
    }

    @Override
    public void run(long from, long to) {
        for (long element = from; element < to; ) {
            long line = element / count;
            long firstSample = lines.offset(0, line);
            long firstTap = lines.offset(1, line);
            for (long end = Math.min(to, (line + 1) * count); element < end; element++) {
                addTerms(firstSample, firstTap, filter.first() + (element - line * count) * filter.down());
                sum.moveTo(target, element);
            }
        }
    }

    private void addTerms(long firstSample, long firstTap, long position) {
        long up = filter.up();
        long oldest = Math.max(0, Math.floorDiv(position - tapCount, up) + 1);
        long end = Math.min(length, position / up + 1);
        for (long sample = oldest; sample < end; sample++) {
            sum.add(source, firstSample + sample, taps, firstTap + position - sample * up);
        }
    }
}
