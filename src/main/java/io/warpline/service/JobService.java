package io.warpline.service;

import io.warpline.engine.DeviceLoad;
import io.warpline.engine.Engine;
import io.warpline.ops.Planner;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Takes jobs from any front door. */
public final class JobService {
    /** The tenant of a client that presents no key. */
    public static final String DEFAULT_TENANT = "default";

    /** What one job may bring and produce. */
    public record Limits(long maxRequestBytes, long maxResultBytes) {}

    final Engine engine;
    final Planner planner;
    final Limits limits;
    final JobListener listener;

    /** Random, so that ids differ between processes. */
    private final String idPrefix = HexFormat.of().toHexDigits(new SecureRandom().nextLong()) + "-";

    private final AtomicLong jobCount = new AtomicLong();

    public JobService(Engine engine, Planner planner, Limits limits, JobListener listener) {
        this.engine = engine;
        this.planner = planner;
        this.limits = limits;
        this.listener = listener;
    }

    /** Starts a job's record, and never fails. The caller must close the submission. */
    public Submission open(JobSource source, String tenant) {
        return new Submission(this, idPrefix + Long.toHexString(jobCount.incrementAndGet()), source, tenant);
    }

    public Limits limits() {
        return limits;
    }

    public List<DeviceLoad> devices() {
        return engine.loads();
    }
}
