package io.warpline.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.warpline.problem.Outage;
import io.warpline.service.Dependencies;
import io.warpline.service.JobService;
import io.warpline.service.accounting.Tenants;
import io.warpline.service.admission.JobLimits;

/** Measures what the service keeps, and what it depends on. */
public final class StoreMetrics {
    private StoreMetrics() {}

    public static void observe(
            MeterRegistry registry, JobService service, JobLimits limits, Dependencies dependencies) {
        Readings all = new Readings(registry, Tags.empty());
        all.gauge(
                "warpline.async.queued.bytes",
                "What asynchronous jobs that have not ended take in the store",
                service::queuedBytes);
        all.gauge("warpline.async.retained.bytes", "What ended jobs take in the store", service::retainedBytes);
        all.gauge("warpline.async.waiting.jobs", "Asynchronous jobs that no process has claimed", service::waitingJobs);
        all.gauge("warpline.stored.limit.bytes", "What each tenant's stored tensors may take", limits::maxStoredBytes);
        Tenants tenants = service.tenants();
        tenants.watchLabels(label -> all.with("tenant", label)
                .gauge(
                        "warpline.stored.bytes",
                        "What a tenant's stored tensors take",
                        () -> tenants.storedBytes(label)));
        for (Outage outage : dependencies.outages()) {
            all.with("dependency", outage.dependency())
                    .gauge(
                            "warpline.dependency.up",
                            "0 while it is down; the readiness probe has the cause",
                            () -> outage.cause() == null ? 1 : 0);
        }
    }
}
