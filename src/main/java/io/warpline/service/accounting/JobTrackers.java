package io.warpline.service.accounting;

import io.warpline.job.TraceContext;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Gives jobs their ids, and each a {@link JobTracker}. */
public final class JobTrackers {
    private final Tenants tenants;
    private final List<JobListener> listeners;
    private final boolean isStoreShared;

    /** Random, so that ids differ between processes. */
    private final String idPrefix = HexFormat.of().toHexDigits(new SecureRandom().nextLong()) + "-";

    private final AtomicLong jobCount = new AtomicLong();

    public JobTrackers(Tenants tenants, List<JobListener> listeners, boolean isStoreShared) {
        this.tenants = tenants;
        this.listeners = listeners;
        this.isStoreShared = isStoreShared;
    }

    public Tenants tenants() {
        return tenants;
    }

    /** For a request that has just begun. */
    public JobTracker ofRequest(String tenant, @Nullable TraceContext trace) {
        String id = idPrefix + Long.toHexString(jobCount.incrementAndGet());
        return new JobTracker(listeners, id, JobSource.HTTP, tenants.of(tenant), Duration.ZERO, trace);
    }

    public JobTracker ofRecord(String id, String tenant, Instant consumedAt, @Nullable TraceContext trace) {
        return since(consumedAt, id, JobSource.KAFKA, tenant, trace);
    }

    /** For a job in the store. */
    public JobTracker ofStored(
            String id, String tenant, String label, Instant acceptedAt, @Nullable TraceContext trace) {
        JobTracker tracker = since(acceptedAt, id, JobSource.HTTP, tenant, trace);
        tracker.setLabel(label);
        if (isCountedWhenStored(id)) {
            tracker.resume();
        } else {
            tracker.accept();
        }
        return tracker;
    }

    /** Call it once a job is in the store. The request's own tracker belongs to its event loop, and ends with it. */
    public void countStored(String id, String tenant) {
        if (isCountedWhenStored(id)) {
            new JobTracker(listeners, id, JobSource.HTTP, tenants.of(tenant), Duration.ZERO, null).accept();
        }
    }

    /** A job counts as accepted in the process that will end it. Only with a store of its own is that known from the start. */
    public boolean isCountedWhenStored(String id) {
        return !isStoreShared && id.startsWith(idPrefix);
    }

    private JobTracker since(Instant began, String id, JobSource source, String tenant, @Nullable TraceContext trace) {
        return new JobTracker(listeners, id, source, tenants.of(tenant), Duration.between(began, Instant.now()), trace);
    }
}
