package io.warpline.http.status;

import io.warpline.service.JobService;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Tells a load balancer to send no more, while accepted jobs are finished. */
@Singleton
@Readiness
final class DrainHealth implements Probe {
    private final JobService service;

    DrainHealth(JobService service) {
        this.service = service;
    }

    @Override
    public HealthCheckResponse check() {
        return HealthCheckResponse.named("accepting")
                .status(!service.isDraining())
                .build();
    }
}
