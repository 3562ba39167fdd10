package io.warpline.work;

import java.time.Duration;

/**
 * How long one job's step takes on a device, and into how many slices the device can cut it.
 *
 * @param nanos its share of the device, which adds up over the jobs of a launch
 * @param latencyNanos what any slice of it takes at least, however little of the device it fills
 * @param mostRuns how often the loops around it may run it
 */
public record StepWork(double nanos, long maxSlices, double latencyNanos, double mostRuns) {

    /** Several make a piece, so pieces can shrink when the estimate proves too low. */
    static final Duration SLICE = Duration.ofMillis(10);

    /** Its square must fit a long. */
    private static final long MAX_SLICES = 1 << 30;

    public StepWork(double nanos, long maxSlices, double latencyNanos) {
        this(nanos, maxSlices, latencyNanos, 1);
    }

    public StepWork repeated(double runs) {
        return new StepWork(nanos, maxSlices, latencyNanos, runs);
    }

    /** It depends on the estimate and never on a clock, so a library gets the same calls, and gives the same bits, every time. */
    public long slices() {
        return Math.clamp((long) Math.ceil(nanos / (double) SLICE.toNanos()), 1, Math.clamp(maxSlices, 1, MAX_SLICES));
    }

    public double sliceNanos() {
        return Math.max(latencyNanos, nanos / (double) slices());
    }
}
