package io.warpline.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.warpline.problem.Outage;
import io.warpline.service.Dependencies;
import io.warpline.service.JobService;

/** Measures what the service keeps, and what it depends on. */
public final class StoreMetrics {
    private StoreMetrics() {}

    public static void observe(MeterRegistry registry, JobService service, Dependencies dependencies) {
        Gauge.builder("warpline.async.queued.bytes", service::queuedBytes)
                .description("What asynchronous jobs that have not ended take in the store")
                .register(registry);
        Gauge.builder("warpline.async.retained.bytes", service::retainedBytes)
                .description("What ended jobs take in the store")
                .register(registry);
        for (Outage outage : dependencies.outages()) {
            Gauge.builder("warpline.dependency.up", () -> outage.cause() == null ? 1 : 0)
                    .description("0 while it is down; the readiness probe has the cause")
                    .tag("dependency", outage.dependency())
                    .register(registry);
        }
    }
}
