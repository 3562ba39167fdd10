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
import io.warpline.service.Preload;
import io.warpline.service.Shelves;
import io.warpline.store.Store;
import io.warpline.tensor.ByteSizes;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.jboss.logging.Logger;

/** Builds the service before the port opens, and takes it down after the port has closed. */
@Startup
@Singleton
final class Wiring {
    private static final Logger LOG = Logger.getLogger(Wiring.class);

    private final Settings settings;
    private final Backend backend;
    private final Engine engine;
    private final Shelves shelves;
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

            positive("MAX_STORED_SIZE", settings.maxStoredSize().asLongValue());
            backend = Backends.open(settings, machineBytes);
            EngineMetrics metrics = new EngineMetrics(registry, backend.devices());
            engine = new Engine(
                    backend.devices(),
                    new HostMemory(backend.hostMemory(), hostBytes, settings.maxJobs()),
                    new Engine.Lanes(settings.smallLanes(), settings.largeLanes()),
                    metrics);
            metrics.observe(engine);
            shelves = openShelves(settings, engine);
            service = new JobService(
                    engine, new Planner(backend.capabilities()), shelves, limits, new JobMetrics(registry));
        } catch (StartupException e) {
            // Quarkus prints this kind alone, with no stack trace, and exits with 1.
            throw new ConfigurationException("Warpline cannot start. " + e.reason());
        }
        Exits.install(service, engine, settings.shutdownGrace());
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
        shelves.close();
        backend.close();
    }

    private static Shelves openShelves(Settings settings, Engine engine) {
        Shelves opened;
        try {
            opened = new Shelves(
                    new Store(settings.dataDir()),
                    engine,
                    settings.maxStoredSize().asLongValue());
        } catch (IOException e) {
            throw unusable("WARPLINE_DATA_DIR", settings.dataDir(), e);
        }
        settings.preloadDir().ifPresent(folder -> {
            try {
                Preload.run(
                        folder,
                        opened.tensorsOf(JobService.DEFAULT_TENANT),
                        opened.pipelinesOf(JobService.DEFAULT_TENANT));
            } catch (IOException e) {
                throw unusable("WARPLINE_PRELOAD_DIR", folder, e);
            }
        });
        return opened;
    }

    /** For a file that is missing or refused, only the exception's class gives the cause. */
    private static StartupException unusable(String setting, Path folder, IOException cause) {
        return new StartupException("The folder " + folder.toAbsolutePath() + " (" + setting + ") cannot be used. "
                + (cause instanceof FileSystemException ? cause.toString() : cause.getMessage()));
    }

    private static long positive(String setting, long value) {
        if (value < 1) {
            throw new StartupException("WARPLINE_" + setting + " must be 1 or more.");
        }
        return value;
    }
}
