package io.warpline.service;

import io.warpline.engine.DeviceLoad;
import io.warpline.engine.Engine;
import io.warpline.engine.Failures;
import io.warpline.engine.Lease;
import io.warpline.ops.Planner;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Takes jobs from any front door. */
public final class JobService {
    /** The tenant of a client that presents no key. */
    public static final String DEFAULT_TENANT = "default";

    private static final Duration DRAIN_POLL = Duration.ofMillis(10);

    /** What one job may bring and produce. */
    public record Limits(long maxRequestBytes, long maxResultBytes) {}

    final Engine engine;
    final Planner planner;
    final Limits limits;
    final Shelves shelves;
    final JobListener listener;

    /** Random, so that ids differ between processes. */
    private final String idPrefix = HexFormat.of().toHexDigits(new SecureRandom().nextLong()) + "-";

    private final AtomicLong jobCount = new AtomicLong();
    private volatile boolean draining;

    public JobService(Engine engine, Planner planner, Shelves shelves, Limits limits, JobListener listener) {
        this.engine = engine;
        this.planner = planner;
        this.shelves = shelves;
        this.limits = limits;
        this.listener = listener;
    }

    /** Starts a job's record, and never fails. The caller must close the submission. */
    public Submission open(JobSource source, String tenant) {
        return new Submission(this, idPrefix + Long.toHexString(jobCount.incrementAndGet()), source, tenant);
    }

    /** The caller must close it. */
    public ShelfVisit visit(String tenant) {
        return new ShelfVisit(this, tenant);
    }

    public Shelves shelves() {
        return shelves;
    }

    public List<DeviceLoad> devices() {
        return engine.loads();
    }

    public boolean isDraining() {
        return draining;
    }

    /** Refuses new requests, and waits for those in flight to be answered. Returns whether all were, within {@code grace}. */
    public boolean drain(Duration grace) throws InterruptedException {
        draining = true;
        long began = System.nanoTime();
        while (engine.hostMemory().jobsInFlight() > 0) {
            if (System.nanoTime() - began > grace.toNanos()) {
                return false;
            }
            Thread.sleep(DRAIN_POLL);
        }
        return true;
    }

    /** It takes the place first and looks second, so that a drain cannot miss a request. */
    Lease admit() {
        Lease lease = engine.hostMemory().admit();
        if (draining) {
            lease.close();
            throw Failures.SHUTTING_DOWN;
        }
        return lease;
    }
}
