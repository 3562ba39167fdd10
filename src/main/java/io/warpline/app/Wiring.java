package io.warpline.app;

import com.sun.management.OperatingSystemMXBean;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.warpline.device.Backend;
import io.warpline.device.Device;
import io.warpline.device.StartupException;
import io.warpline.engine.Engine;
import io.warpline.engine.HostMemory;
import io.warpline.http.HttpLimits;
import io.warpline.metrics.EngineMetrics;
import io.warpline.metrics.JobMetrics;
import io.warpline.ops.Planner;
import io.warpline.service.JobService;
import io.warpline.tensor.ByteSizes;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import org.jboss.logging.Logger;

/** Builds the service before the port opens, and takes it down after the port has closed. */
@Startup
@Singleton
final class Wiring {
    private static final Logger LOG = Logger.getLogger(Wiring.class);

    private final Settings settings;
    private final Backend backend;
    private final Engine engine;
    private final JobService service;

    Wiring(Settings settings, MeterRegistry registry) {
        this.settings = settings;
        long machineBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        try {
            var limits = new JobService.Limits(
                    positive("MAX_REQUEST_SIZE", settings.maxRequestSize().asLongValue()),
                    positive("MAX_RESULT_SIZE", settings.maxResultSize().asLongValue()));
            long hostBytes = positive(
                    "HOST_MEMORY",
                    settings.hostMemory().map(size -> size.asLongValue()).orElse(machineBytes / 2));
            positive("MAX_JOBS", settings.maxJobs());
            positive("SMALL_LANES", settings.smallLanes());
            positive("LARGE_LANES", settings.largeLanes());
            positive("TRANSFER_TIMEOUT", settings.transferTimeout().toSeconds());

            backend = Backends.open(settings, machineBytes);
            EngineMetrics metrics = new EngineMetrics(registry, backend.devices());
            engine = new Engine(
                    backend.devices(),
                    new HostMemory(backend.hostMemory(), hostBytes, settings.maxJobs()),
                    new Engine.Lanes(settings.smallLanes(), settings.largeLanes()),
                    metrics);
            metrics.observe(engine);
            service = new JobService(engine, new Planner(backend.capabilities()), limits, new JobMetrics(registry));
        } catch (StartupException e) {
            // Quarkus prints this kind alone, with no stack trace, and exits with 1.
            throw new ConfigurationException("Warpline cannot start. " + e.reason());
        }
        for (Device device : backend.devices()) {
            LOG.infof(
                    "Jobs run on %s: %s, with up to %s.",
                    device.info().id(),
                    device.info().name(),
                    ByteSizes.describe(device.memory().limitBytes()));
        }
    }

    @Produces
    @Singleton
    JobService service() {
        return service;
    }

    @Produces
    @Singleton
    HttpLimits httpLimits() {
        return new HttpLimits(settings.transferTimeout());
    }

    @PreDestroy
    void stop() {
        engine.close();
        backend.close();
    }

    private static long positive(String setting, long value) {
        if (value < 1) {
            throw new StartupException("WARPLINE_" + setting + " must be 1 or more.");
        }
        return value;
    }
}
