package io.warpline.engine.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of the back end's host memory that is lent out in small cells. A new array is memory that no cache holds, and filling it
 * costs more than the rest of a small job. The lowest free cell has just been used, and a GPU can read it where it lies.
 */
final class Slab {
    static final int UNIT_BYTES = 256;

    private final MemorySegment memory;

    @GuardedBy("this")
    private int units;

    @GuardedBy("this")
    private final BitSet taken = new BitSet();

    Slab(MemorySegment memory) {
        this.memory = memory;
        this.units = Math.toIntExact(memory.byteSize() / UNIT_BYTES);
    }

    /** A cell of this size, with whatever it held before, or null if there is no room. */
    synchronized @Nullable MemorySegment poll(long sizeBytes) {
        int count = unitsOf(sizeBytes);
        int first = taken.nextClearBit(0);
        for (int next = taken.nextSetBit(first); next >= 0 && next - first < count; next = taken.nextSetBit(first)) {
            first = taken.nextClearBit(next);
        }
        if (first + count > units) {
            return null;
        }
        taken.set(first, first + count);
        return memory.asSlice((long) first * UNIT_BYTES, sizeBytes);
    }

    /** Nothing may use the cell afterwards. */
    synchronized void giveBack(MemorySegment cell) {
        int first = (int) ((cell.address() - memory.address()) / UNIT_BYTES);
        taken.clear(first, first + unitsOf(cell.byteSize()));
    }

    /** Lends nothing from now on, and says whether every cell is back. */
    synchronized boolean retire() {
        units = 0;
        return taken.isEmpty();
    }

    private static int unitsOf(long sizeBytes) {
        return Math.max(1, Math.toIntExact(Math.ceilDiv(sizeBytes, UNIT_BYTES)));
    }
}
