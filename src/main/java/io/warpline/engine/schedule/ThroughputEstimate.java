package io.warpline.engine.schedule;

/**
 * How long a device takes for a unit of cost, learnt from its launches. What it has learnt fades towards the speed of a fast GPU,
 * so a device that was slow once is tried again.
 */
final class ThroughputEstimate {
    private static final double PRESUMED_NANOS_PER_COST = 0.04;
    private static final double PRESUMED_COST = 64 << 10;
    private static final double MEMORY_NANOS = 5e9;

    private double cost;
    private double nanos;
    private long observedAtNanos;

    /** The device has done that much more, and was busy for that long since the previous call. */
    void observe(long doneCost, long busyNanos, long nowNanos) {
        double kept = kept(nowNanos);
        cost = cost * kept + (double) doneCost;
        nanos = nanos * kept + (double) busyNanos;
        observedAtNanos = nowNanos;
    }

    double nanosPerCost(long nowNanos) {
        double kept = kept(nowNanos);
        return (nanos * kept + PRESUMED_COST * PRESUMED_NANOS_PER_COST) / (cost * kept + PRESUMED_COST);
    }

    private double kept(long nowNanos) {
        return cost == 0 ? 0 : Math.exp((double) (observedAtNanos - nowNanos) / MEMORY_NANOS);
    }
}
