package io.warpline.http.status;

import io.warpline.problem.Outage;
import io.warpline.service.Dependencies;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Says what is down. It stays up itself, since synchronous jobs need none of these, and every replica would fail it alike. */
@Singleton
@Readiness
final class DependencyHealth implements Probe {
    private final Dependencies dependencies;

    DependencyHealth(Dependencies dependencies) {
        this.dependencies = dependencies;
    }

    @Override
    public HealthCheckResponse check() {
        HealthCheckResponseBuilder response =
                HealthCheckResponse.named("dependencies").up();
        for (Outage outage : dependencies.outages()) {
            String cause = outage.cause();
            response.withData(outage.dependency(), cause == null ? "up" : "down: " + cause);
        }
        return response.build();
    }
}
