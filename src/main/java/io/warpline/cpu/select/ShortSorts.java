package io.warpline.cpu.select;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.plan.SortKeys;
import java.util.Arrays;

/**
 * {@link Primitive.Sort} for lines that fit a core's cache, by the JDK's vectorised sort. Its items are lines.
 *
 * <p>That sort is not stable, which shows only in positions, or if equal keys stand for different bits. Then each key takes its position
 * into its lowest bits. A 64-bit key has no room for that, so its own lowest bits settle the ties in a second round.
 */
public final class ShortSorts implements Loop.Body {
    private static final int POSITION_BITS = 16;

    public static final int MAX_LENGTH = 1 << POSITION_BITS;

    private static final long POSITION = MAX_LENGTH - 1;
    private static final double NANOS_PER_ELEMENT = 15;

    private final Words source;
    private final Words target;
    private final SortKeys order;
    private final boolean givesPositions;
    private final int length;

    /** With the top bit inverted, since the JDK sorts signed numbers. */
    private final long[] keys;

    private final int[] narrowKeys;

    private ShortSorts(Primitive.Sort sort, Frame frame) {
        this.source = Words.of(frame, sort.source());
        this.target = Words.of(frame, sort.target());
        this.order = sort.keys();
        this.givesPositions = sort.givesPositions();
        this.length = (int) sort.length();
        this.keys = new long[length];
        this.narrowKeys = new int[givesPositions || isWide() ? 0 : length];
    }

    public static Loop over(Primitive.Sort sort, Frame frame, Cores cores) {
        return cores.loop(
                sort.lines() * frame.jobs(),
                NANOS_PER_ELEMENT * (double) sort.length(),
                () -> new ShortSorts(sort, frame));
    }

    @Override
    public void run(long from, long to) {
        for (long start = from * length; start < to * length; start += length) {
            if (!readKeys(start) || givesPositions) {
                sortWithPositions(start);
            } else if (isWide()) {
                sortWide(start);
            } else {
                sortNarrow(start);
            }
        }
    }

    private boolean isWide() {
        return order.sizeBytes() == Long.BYTES;
    }

    /** Returns whether the elements can be had back from them. */
    private boolean readKeys(long start) {
        long lost = 0;
        for (int index = 0; index < length; index++) {
            long bits = source.get(start + index);
            long key = order.keyOf(bits);
            lost |= bits ^ order.bitsOf(key);
            keys[index] = key ^ Long.MIN_VALUE;
        }
        return lost == 0;
    }

    private void sortWide(long start) {
        Arrays.sort(keys);
        for (int index = 0; index < length; index++) {
            target.set(start + index, order.bitsOf(keys[index] ^ Long.MIN_VALUE));
        }
    }

    private void sortNarrow(long start) {
        for (int index = 0; index < length; index++) {
            narrowKeys[index] = (int) keys[index] ^ Integer.MIN_VALUE;
        }
        Arrays.sort(narrowKeys);
        for (int index = 0; index < length; index++) {
            target.set(start + index, order.bitsOf(Integer.toUnsignedLong(narrowKeys[index] ^ Integer.MIN_VALUE)));
        }
    }

    private void sortWithPositions(long start) {
        for (int index = 0; index < length; index++) {
            keys[index] = (isWide() ? keys[index] & ~POSITION : keys[index] << POSITION_BITS) | index;
        }
        Arrays.sort(keys);
        if (isWide()) {
            settleTies(start);
        }
        for (int index = 0; index < length; index++) {
            long position = keys[index] & POSITION;
            target.set(start + index, givesPositions ? position : source.get(start + position));
        }
    }

    private void settleTies(long start) {
        for (int first = 0, end = 1; first < length; first = end++) {
            while (end < length && (keys[end] & ~POSITION) == (keys[first] & ~POSITION)) {
                end++;
            }
            if (end - first > 1) {
                for (int index = first; index < end; index++) {
                    long position = keys[index] & POSITION;
                    keys[index] = (order.keyOf(source.get(start + position)) & POSITION) << POSITION_BITS | position;
                }
                Arrays.sort(keys, first, end);
            }
        }
    }
}
