package io.warpline.http.status;

import io.smallrye.health.api.AsyncHealthCheck;
import io.smallrye.mutiny.Uni;
import org.eclipse.microprofile.health.HealthCheckResponse;

/** A health check that runs on the event loop. An ordinary one would queue for a worker, behind every body that is being decoded. */
interface Probe extends AsyncHealthCheck {
    /** It must not block. */
    HealthCheckResponse check();

    @Override
    default Uni<HealthCheckResponse> call() {
        return Uni.createFrom().item(this::check);
    }
}
