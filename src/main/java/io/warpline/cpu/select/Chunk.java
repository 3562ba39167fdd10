package io.warpline.cpu.select;

import io.warpline.plan.SortKeys;
import java.util.Arrays;
import org.apache.commons.lang3.ArrayUtils;

/**
 * As many elements as fit a core's cache, which the JDK's vectorised sort puts in order.
 *
 * <p>That sort is not stable, which shows only in positions, or if equal keys stand for different bits. Then each key takes its slot
 * into its lowest bits. A 64-bit key has no room for that, so its own lowest bits settle the ties in a second round.
 */
final class Chunk {
    private static final int SLOT_BITS = 16;

    static final int MAX_SIZE = 1 << SLOT_BITS;

    private static final long SLOT = MAX_SIZE - 1;

    private final SortKeys order;
    private final boolean isWide;
    private final long[] elements;

    /** Empty unless they are wanted. */
    private final long[] positions;

    /** With the top bit inverted, since the JDK sorts signed numbers. */
    private final long[] keys;

    private final int[] narrowKeys;
    private int size;
    private int runs;

    Chunk(SortKeys order, int capacity, boolean hasPositions) {
        this.order = order;
        this.isWide = order.sizeBytes() == Long.BYTES;
        this.elements = new long[capacity];
        this.positions = new long[hasPositions ? capacity : 0];
        this.keys = new long[capacity];
        this.narrowKeys = new int[hasPositions || isWide ? 0 : capacity];
    }

    /** Appends elements, whose positions count up from {@code position}. */
    void add(Words source, long first, int count, long position) {
        for (int index = 0; index < count && positions.length > 0; index++) {
            positions[size + index] = position + index;
        }
        source.read(first, elements, size, count);
        size += count;
    }

    /** Appends a sorted run, and its positions if they are wanted. */
    void addRun(Words source, Words ownPositions, long first, int count) {
        ownPositions.read(first, positions, size, positions.length > 0 ? count : 0);
        source.read(first, elements, size, count);
        size += count;
        runs += Integer.signum(count);
    }

    /**
     * Writes the sorted elements, or their positions, and leaves the chunk empty.
     *
     * @param keptElements gets the elements beside the positions, unless it is empty
     */
    void drain(Words target, long first, Words keptElements) {
        if (!findKeys() || positions.length > 0) {
            sortWithSlots();
            if (positions.length > 0 && !keptElements.isEmpty()) {
                writeBySlot(elements, keptElements, first);
            }
            writeBySlot(positions.length > 0 ? positions : elements, target, first);
        } else {
            sortKeysAlone();
            target.write(elements, first, size);
        }
        size = 0;
        runs = 0;
    }

    /** Returns whether the elements can be had back from them. */
    private boolean findKeys() {
        long lost = 0;
        for (int index = 0; index < size; index++) {
            long key = order.keyOf(elements[index]);
            lost |= elements[index] ^ order.bitsOf(key);
            keys[index] = key ^ Long.MIN_VALUE;
        }
        return lost == 0;
    }

    private void sortKeysAlone() {
        if (isWide) {
            sortKeys();
        } else {
            sortNarrowKeys();
        }
        for (int index = 0; index < size; index++) {
            elements[index] = order.bitsOf(keys[index] ^ Long.MIN_VALUE);
        }
    }

    private void sortKeys() {
        hideRuns();
        Arrays.sort(keys, 0, size);
    }

    private void sortNarrowKeys() {
        hideRuns();
        for (int index = 0; index < size; index++) {
            narrowKeys[index] = (int) keys[index] ^ Integer.MIN_VALUE;
        }
        Arrays.sort(narrowKeys, 0, size);
        for (int index = 0; index < size; index++) {
            keys[index] = Integer.toUnsignedLong(narrowKeys[index] ^ Integer.MIN_VALUE) ^ Long.MIN_VALUE;
        }
    }

    /** The JDK merges an array that starts with a long run, which takes several times as long as its vectorised sort. */
    private void hideRuns() {
        if (runs > 2) {
            ArrayUtils.swap(keys, 1, size - 1);
        }
    }

    private void sortWithSlots() {
        for (int index = 0; index < size; index++) {
            keys[index] = (isWide ? keys[index] & ~SLOT : keys[index] << SLOT_BITS) | index;
        }
        sortKeys();
        for (int first = 0, end = 1; isWide && first < size; first = end++) {
            while (end < size && (keys[end] & ~SLOT) == (keys[first] & ~SLOT)) {
                end++;
            }
            if (end - first > 1) {
                settleTies(first, end);
            }
        }
    }

    private void settleTies(int first, int end) {
        for (int index = first; index < end; index++) {
            long slot = keys[index] & SLOT;
            keys[index] = (order.keyOf(elements[(int) slot]) & SLOT) << SLOT_BITS | slot;
        }
        Arrays.sort(keys, first, end);
    }

    private void writeBySlot(long[] words, Words target, long first) {
        for (int index = 0; index < size; index++) {
            target.set(first + index, words[(int) (keys[index] & SLOT)]);
        }
    }
}
