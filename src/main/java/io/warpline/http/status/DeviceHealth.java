package io.warpline.http.status;

import io.warpline.engine.schedule.DeviceLoad;
import io.warpline.service.JobService;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** A CUDA context that has failed stays failed, so a lost device fails both probes: only a restart helps. */
@Singleton
@Liveness
@Readiness
final class DeviceHealth implements Probe {
    private final JobService service;

    DeviceHealth(JobService service) {
        this.service = service;
    }

    @Override
    public HealthCheckResponse check() {
        HealthCheckResponseBuilder response =
                HealthCheckResponse.named("devices").up();
        for (DeviceLoad load : service.devices()) {
            String failure = load.failure();
            response.withData(load.device().info().id(), failure == null ? "working" : failure);
            if (failure != null) {
                response.down();
            }
        }
        return response.build();
    }
}
