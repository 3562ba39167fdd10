package io.warpline.engine.schedule;

import java.util.ArrayList;
import java.util.List;

/** The work of one device's small lanes, or of its large ones. */
final class LaneGroup {
    final FairQueue queue = new FairQueue();
    final List<Launch> running = new ArrayList<>();

    /** Of what is queued or running. */
    long backlogCost;

    private final ThroughputEstimate throughput = new ThroughputEstimate();

    /** Since when its time has not been counted. */
    private long markNanos;

    void begin(Launch launch) {
        if (running.isEmpty()) {
            markNanos = launch.startedNanos();
        }
        running.add(launch);
    }

    void observe(long doneCost, long nowNanos) {
        throughput.observe(doneCost, nowNanos - markNanos, nowNanos);
        markNanos = nowNanos;
    }

    /** How long it would take for its backlog and so much more. */
    double nanosWith(long cost, long nowNanos) {
        return (double) (backlogCost + cost) * throughput.nanosPerCost(nowNanos);
    }
}
