package io.warpline.app;

import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Vertx;
import io.warpline.cpu.CpuBackend;
import io.warpline.device.Backend;
import io.warpline.device.Cores;
import io.warpline.engine.Engine;
import io.warpline.engine.HostMemory;
import io.warpline.http.PrivateDoor;
import io.warpline.metrics.EngineMetrics;
import io.warpline.metrics.JobMetrics;
import io.warpline.ops.Planner;
import io.warpline.service.JobLimits;
import io.warpline.service.JobService;
import io.warpline.service.JobSource;
import io.warpline.store.Store;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.file.PathUtils;
import org.jboss.logging.Logger;

/**
 * Sends requests to a throwaway copy of the service for a few seconds after the real one has started. The JVM then compiles the path of
 * a request, which would otherwise cost each of the first thousands several milliseconds. The copy has its own engine, store and
 * metrics, so nothing of it shows.
 */
@Singleton
final class Rehearsal {
    private static final Logger LOG = Logger.getLogger(Rehearsal.class);

    private static final int MAX_ROUNDS = 2000;
    private static final int MAX_JOBS = 16;
    private static final long MEMORY_BYTES = 64L << 20;
    private static final Duration MAX_DURATION = Duration.ofSeconds(10);
    private static final Duration MAX_LAST_WAIT = Duration.ofSeconds(1);
    private static final Duration LEASE = Duration.ofMinutes(1);

    /** The first leaves the tensor that the others read. */
    private static final List<String> JOBS = List.of("""
            {"op": "negative", "inputs": {"x": [1.5, 2]}, "store": "x"}""", """
            {"op": "sum", "params": {"axis": 0}, "inputs": {"x": {"tensor": "x"}}, "store": "y"}""", """
            {"op": "add", "inputs": {"a": {"tensor": "x"}, "b": {"tensor": "y"}}}""");

    private final Vertx vertx;
    private final Thread thread = Thread.ofPlatform().daemon().name("rehearsal").unstarted(this::attempt);
    private volatile boolean stopping;

    Rehearsal(Vertx vertx) {
        this.vertx = vertx;
    }

    /** After {@link Wiring}. */
    void start(@Observes @Priority(ObserverMethod.DEFAULT_PRIORITY + 1) StartupEvent event) {
        if (Cores.ARE_PLENTY && vertx.isNativeTransportEnabled()) {
            thread.start();
        }
    }

    void stop(@Observes ShutdownEvent event) throws InterruptedException {
        stopping = true;
        thread.join(MAX_LAST_WAIT.toMillis());
    }

    private void attempt() {
        long endNanos = System.nanoTime() + MAX_DURATION.toNanos();
        try {
            LOG.debugf(
                    "Rehearsed %d rounds of requests.", run(vertx, () -> stopping || System.nanoTime() - endNanos > 0));
        } catch (IOException | RuntimeException e) {
            LOG.warnf("The first requests will be slower, because they could not be rehearsed: %s", e);
        }
    }

    /** Returns how many rounds it did. */
    static int run(Vertx vertx, BooleanSupplier isOver) throws IOException {
        Path folder = Files.createTempDirectory("warpline-rehearsal");
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        try (Backend backend = CpuBackend.light(MEMORY_BYTES);
                Engine engine = new Engine(
                        backend.devices(),
                        HostMemory.withSlabs(backend.hostMemory(), MEMORY_BYTES, MAX_JOBS),
                        new Engine.Lanes(1, 1),
                        new EngineMetrics(registry, backend.devices()));
                JobService service = new JobService(
                        engine,
                        new Planner(backend.capabilities()),
                        Store.embedded(
                                folder, new Store.Limits(MEMORY_BYTES, MEMORY_BYTES, LEASE), InstantSource.system()),
                        new JobLimits(MEMORY_BYTES, MEMORY_BYTES, MEMORY_BYTES, 100),
                        LEASE,
                        List.of(new JobMetrics(registry, registry.getPrometheusRegistry(), List.of(JobSource.HTTP))));
                PrivateDoor door = new PrivateDoor(vertx, service, folder.resolve("socket"))) {
            int rounds = 0;
            for (; rounds < MAX_ROUNDS && !isOver.getAsBoolean(); rounds++) {
                for (String job : JOBS) {
                    String response = door.post(job);
                    if (!response.startsWith("HTTP/1.1 200")) {
                        throw new IOException(response);
                    }
                }
            }
            return rounds;
        } finally {
            registry.close();
            PathUtils.deleteDirectory(folder);
        }
    }
}
