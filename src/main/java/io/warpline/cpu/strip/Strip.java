package io.warpline.cpu.strip;

import io.warpline.cpu.runtime.Apart;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One thread's present strip of a {@link Grid}. */
final class Strip {
    private final Grid grid;
    private final Dimension[] axes;
    private final List<Dimension> layout;
    private final long[] offsets;

    /** In the order of the layout. A strip at the end of an axis may be short. */
    private final int[] extents;

    /** By the set of axes along which the strip is short, and then by operand. */
    private final Map<Integer, @Nullable Pattern[]> patternsByShape = new HashMap<>();

    private @Nullable Pattern[] patterns = {};
    private int shape = -1;
    private int keptCount;
    private int foldedCount;

    Strip(Grid grid) {
        this.grid = grid;
        this.axes = grid.axes().toArray(Dimension[]::new);
        this.layout = grid.layout();
        this.offsets = new long[grid.origins().length];
        this.extents = new int[axes.length];
    }

    void moveTo(long number) {
        Apart.run(() -> locate(number));
    }

    int keptCount() {
        return keptCount;
    }

    int foldedCount() {
        return foldedCount;
    }

    int count() {
        return keptCount * foldedCount;
    }

    /** Where the strip's first position lies in an operand, in elements. */
    long offset(int operand) {
        return offsets[operand];
    }

    /** Where its others lie, counted from there. Strips of one shape get the same object. */
    Pattern pattern(int operand) {
        Pattern pattern = patterns[operand];
        if (pattern == null) {
            pattern = new Pattern(layout, extents, operand);
            patterns[operand] = pattern;
        }
        return pattern;
    }

    private void locate(long number) {
        System.arraycopy(grid.origins(), 0, offsets, 0, offsets.length);
        int keptRank = grid.kept().size();
        int found = 0;
        keptCount = 1;
        foldedCount = 1;
        long rest = number;
        for (int axis = axes.length - 1; axis >= 0; axis--) {
            Dimension dimension = axes[axis];
            long strips = dimension.strips();
            long start = rest % strips * dimension.extent();
            rest /= strips;
            advance(dimension.strides(), start);
            int extent = (int) Math.min(dimension.extent(), dimension.length() - start);
            extents[grid.isWide() ? Math.floorMod(axis - keptRank, axes.length) : axis] = extent;
            keptCount *= axis < keptRank ? extent : 1;
            foldedCount *= axis < keptRank ? 1 : extent;
            if (dimension.extent() > 1) {
                found = 2 * found + (extent < dimension.extent() ? 1 : 0);
            }
        }
        if (found != shape) {
            shape = found;
            Apart.run(() -> patterns = patternsByShape.computeIfAbsent(shape, _ -> new Pattern[offsets.length]));
        }
    }

    private void advance(long[] strides, long steps) {
        for (int operand = 0; steps != 0 && operand < offsets.length; operand++) {
            offsets[operand] += steps * strides[operand];
        }
    }
}
