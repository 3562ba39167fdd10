package io.warpline.cuda.codegen.team;

import io.warpline.plan.Axis;
import io.warpline.plan.Buffer;
import io.warpline.plan.View;
import java.util.List;

/**
 * The part of a buffer in which one item lies, for one view of it or for several.
 *
 * @param items the axes that find the item
 * @param first the offset of its first element, as {@code end} is that after its last
 * @param used how many elements the views show
 * @param row the longest stride within the item
 */
public record Extent(Buffer buffer, List<Axis> items, long first, long end, long used, long row) {
    /** An item may have so many times more elements around it than it shows, and still have its strides written into the code. */
    private static final int MAX_SPARSENESS = 4;

    public static Extent of(View view, int batchRank) {
        long first = view.origin();
        long last = view.origin();
        long used = 1;
        long row = 1;
        for (Axis axis : view.axes().subList(batchRank, view.rank())) {
            long span = axis.stride() * Math.max(0, axis.length() - 1);
            first += Math.min(0, span);
            last += Math.max(0, span);
            used *= span == 0 ? 1 : axis.length();
            row = span == 0 ? row : Math.max(row, Math.abs(axis.stride()));
        }
        return new Extent(view.buffer(), view.axes().subList(0, batchRank), first, last + 1, used, row);
    }

    long size() {
        return end - first;
    }

    boolean isCompact() {
        return size() <= MAX_SPARSENESS * used;
    }

    /** Whether one pointer serves both, as for a matrix and its transpose, or the components of a vector. */
    boolean adjoins(Extent other) {
        return buffer.equals(other.buffer)
                && items.equals(other.items)
                && isCompact()
                && other.isCompact()
                && and(other).isCompact();
    }

    Extent and(Extent other) {
        return new Extent(
                buffer,
                items,
                Math.min(first, other.first),
                Math.max(end, other.end),
                used + other.used,
                Math.max(row, other.row));
    }

    /** From an item to the next. */
    long itemStride() {
        return items.stream()
                .filter(axis -> axis.length() > 1)
                .map(Axis::stride)
                .reduce(buffer.jobStride(), (_, inner) -> inner);
    }

    /** A number whose lowest bit divides the distance between any two items. */
    long grain() {
        return items.stream()
                .filter(axis -> axis.length() > 1)
                .map(Axis::stride)
                .reduce(buffer.jobStride(), (a, b) -> a | b);
    }
}
