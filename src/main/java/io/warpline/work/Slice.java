package io.warpline.work;

/** Number {@code index} of the {@code count} equal slices of a step. */
public record Slice(int step, long index, long count) {

    /** All of any step. */
    public static final Slice WHOLE = new Slice(0, 0, 1);

    public boolean isFirst() {
        return index == 0;
    }

    public boolean isLast() {
        return index == count - 1;
    }

    /** The first of the step's {@code total} items that is this slice's. */
    public long from(long total) {
        return boundary(index, total);
    }

    /** The first that is a later slice's. A slice may have none. */
    public long to(long total) {
        return boundary(index + 1, total);
    }

    private long boundary(long slices, long total) {
        return total / count * slices + total % count * slices / count;
    }
}
