package io.warpline.cpu.select;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.plan.Primitive.Search.Answer;
import io.warpline.plan.SortKeys;
import java.util.Arrays;

/**
 * {@link Primitive.Search}. Its items are values. A group of them takes each step of the search together, so that their reads of the
 * table overlap.
 */
public final class Searches implements Loop.Body {
    private static final int GROUP = 64;
    private static final double NANOS_PER_STEP = 2;

    /** How many of the largest keys stand for the ways in which a complex number can hold NaN. */
    private static final int NAN_CLASSES = 3;

    private final Primitive.Search search;
    private final SortKeys order;
    private final boolean isComplex;
    private final Words table;
    private final Words values;
    private final Words target;
    private final long[] majors = new long[GROUP];
    private final long[] minors = new long[GROUP];
    private final long[] found = new long[GROUP];

    private Searches(Primitive.Search search, Frame frame) {
        this.search = search;
        this.order = search.keys();
        this.isComplex = search.table().dtype().isComplex();
        this.table = Words.of(frame, search.table());
        this.values = Words.of(frame, search.values());
        this.target = Words.of(frame, search.target());
    }

    public static Loop over(Primitive.Search search, Frame frame, Cores cores) {
        return cores.loop(
                frame.elementCount(search.target()),
                NANOS_PER_STEP * (search.steps() + 1),
                () -> new Searches(search, frame));
    }

    @Override
    public void run(long from, long to) {
        long length = search.table().elementCount();
        long each = search.values().elementCount();
        for (long first = from; first < to; ) {
            long job = first / each;
            int size = (int) Math.min(GROUP, Math.min(to, (job + 1) * each) - first);
            long firstValue = job * search.values().jobStride() + first % each;
            for (int index = 0; index < size; index++) {
                majors[index] = majorOf(values, firstValue + index);
                minors[index] = minorOf(values, firstValue + index);
            }
            Arrays.fill(found, 0);
            advance(job * search.table().jobStride(), length, length, size);
            for (long step = Long.highestOneBit(length - 1); step > 0; step /= 2) {
                advance(job * search.table().jobStride(), length - 1, step, size);
            }
            for (int index = 0; index < size; index++) {
                target.set(first++, search.answer() == Answer.PRESENCE ? presence(job, index) : found[index]);
            }
        }
    }

    private long presence(long job, int index) {
        long entry = job * search.table().jobStride()
                + Math.min(found[index], search.table().elementCount() - 1);
        return majorOf(table, entry) == majors[index] && minorOf(table, entry) == minors[index] ? 1 : 0;
    }

    /** It adds by a mask, since a branch would be mispredicted every other time. */
    private void advance(long start, long length, long step, int size) {
        long ifEqual = search.answer() == Answer.RIGHT ? -1 : 0;
        for (int index = 0; index < size; index++) {
            long reach = found[index] + step;
            long entry = start + Math.min(reach, length) - 1;
            long byMinor = isComplex ? isLess(minorOf(table, entry), minors[index], ifEqual) : ifEqual;
            long isWithin = (reach - length - 1) >> (Long.SIZE - 1);
            found[index] += step & isWithin & isLess(majorOf(table, entry), majors[index], byMinor);
        }
    }

    /** Whether an unsigned subtraction borrows. The answer, like {@code ifEqual}, is -1 for true and 0 for false. */
    private static long isLess(long a, long b, long ifEqual) {
        return ((~a & b) | ((~a | b) & (a - b + ifEqual))) >> (Long.SIZE - 1);
    }

    private long majorOf(Words words, long element) {
        if (!isComplex) {
            return order.keyOf(words.get(element));
        }
        long real = order.keyOf(words.get(2 * element));
        int nans = (real == nan() ? 2 : 0) + (order.keyOf(words.get(2 * element + 1)) == nan() ? 1 : 0);
        return nans == 0 ? real : nan() - NAN_CLASSES + nans;
    }

    /** The imaginary part, unless that is NaN. */
    private long minorOf(Words words, long element) {
        if (!isComplex) {
            return 0;
        }
        long imaginary = order.keyOf(words.get(2 * element + 1));
        return imaginary == nan() ? order.keyOf(words.get(2 * element)) : imaginary;
    }

    private long nan() {
        return 2 * order.sign() - 1;
    }
}
