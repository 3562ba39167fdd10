package io.warpline.cpu.signal;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.ProductSum;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;

/**
 * {@link Primitive.Polyphase}. Its items are the target's elements. A real filter that fits the cache works on copies in arrays, a strip
 * of outputs at a time, which is quicker than reading each factor where it lies.
 */
public final class Polyphases implements Loop.Body {
    private static final double NANOS_PER_TERM = 0.5;
    private static final int MAX_COPIED_TAPS = 1 << 16;

    /** Of a strip's outputs, and of the samples that it moves on by. */
    private static final int MAX_STRIP = 1024;

    private final Primitive.Polyphase filter;
    private final LoopNest lines;
    private final long count;
    private final long length;
    private final long tapCount;
    private final Doubles source;
    private final Doubles taps;
    private final Doubles target;
    private final ProductSum sum;
    private final boolean copies;
    private final double[] tapsCopy;
    private final double[] samples;
    private final double[] outputs;
    private long firstCopiedTap = -1;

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
        this.copies = !filter.target().dtype().isComplex() && tapCount <= MAX_COPIED_TAPS;
        this.tapsCopy = new double[copies ? (int) tapCount : 0];
        this.samples = new double[copies ? (int) Math.min(length, tapCount + MAX_STRIP) : 0];
        this.outputs =
                new double[Math.clamp(MAX_STRIP * filter.up() / filter.down(), 1, (int) Math.min(MAX_STRIP, count))];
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
            int size = (int) Math.min(outputs.length, Math.min(to, (line + 1) * count) - element);
            long position = filter.first() + (element - line * count) * filter.down();
            if (copies) {
                filterCopies(lines.offset(0, line), lines.offset(1, line), position, size);
                target.write(element, outputs, size);
            } else {
                filterInPlace(lines.offset(0, line), lines.offset(1, line), position, element, size);
            }
            element += size;
        }
    }

    private void filterCopies(long firstSample, long firstTap, long firstPosition, int size) {
        if (firstTap != firstCopiedTap) {
            taps.read(firstTap, tapsCopy, tapsCopy.length);
            firstCopiedTap = firstTap;
        }
        long first = oldestAt(firstPosition);
        source.read(firstSample + first, samples, (int) (endAt(firstPosition + (size - 1) * filter.down()) - first));
        for (int output = 0; output < size; output++) {
            long position = firstPosition + output * filter.down();
            long oldest = oldestAt(position);
            outputs[output] = sumOf(
                    (int) (oldest - first), (int) (endAt(position) - first), (int) (position - oldest * filter.up()));
        }
    }

    /** An addition must wait for the one before, so there are four sums. */
    private double sumOf(int firstSample, int end, int firstTap) {
        int up = (int) filter.up();
        int sample = firstSample;
        int tap = firstTap;
        double a = 0;
        double b = 0;
        double c = 0;
        double d = 0;
        for (; sample < end - 3; sample += 4, tap -= 4 * up) {
            a += samples[sample] * tapsCopy[tap];
            b += samples[sample + 1] * tapsCopy[tap - up];
            c += samples[sample + 2] * tapsCopy[tap - 2 * up];
            d += samples[sample + 3] * tapsCopy[tap - 3 * up];
        }
        for (; sample < end; sample++, tap -= up) {
            a += samples[sample] * tapsCopy[tap];
        }
        return (a + b) + (c + d);
    }

    private void filterInPlace(long firstSample, long firstTap, long firstPosition, long element, int size) {
        for (int output = 0; output < size; output++) {
            long position = firstPosition + output * filter.down();
            for (long sample = oldestAt(position), end = endAt(position); sample < end; sample++) {
                sum.add(source, firstSample + sample, taps, firstTap + position - sample * filter.up());
            }
            sum.moveTo(target, element + output);
        }
    }

    /** The first sample that a tap meets, for the output at that position of the higher rate. */
    private long oldestAt(long position) {
        return Math.clamp(Math.floorDiv(position - tapCount, filter.up()) + 1, 0, length);
    }

    private long endAt(long position) {
        return Math.min(length, position / filter.up() + 1);
    }
}
