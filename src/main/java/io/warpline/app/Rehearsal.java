package io.warpline.app;

import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.vertx.http.HttpServer;
import io.quarkus.vertx.http.HttpServerStart;
import io.vertx.ext.web.Router;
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
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.jboss.logging.Logger;

/**
 * Sends requests to a throwaway copy of the service for a few seconds after the real one has started. The JVM then compiles the path of
 * a request, which would otherwise cost each of the first thousands several milliseconds. The copy has its own engine, store and
 * metrics, so nothing of it shows. The requests come through the real port, since code that was compiled for another kind of socket is
 * thrown away at the first client.
 */
@Singleton
final class Rehearsal {
    private static final Logger LOG = Logger.getLogger(Rehearsal.class);

    private static final int MAX_ROUNDS = 3000;
    private static final int JOBS_PER_CONNECTION = 2;
    private static final int MAX_JOBS = 16;
    private static final long MEMORY_BYTES = 64L << 20;
    private static final Duration MAX_DURATION = Duration.ofSeconds(10);
    private static final Duration MAX_LAST_WAIT = Duration.ofSeconds(1);
    private static final Duration LEASE = Duration.ofMinutes(1);

    /** Each leaves a tensor that later ones read, or answers with one. None may need OpenBLAS, which would then stay loaded. */
    private static final List<String> JOBS = List.of("""
            {"op": "negative", "inputs": {"x": [1.5, 2]}, "store": "x"}""", """
            {"op": "sum", "params": {"axis": 0}, "inputs": {"x": {"tensor": "x"}}, "store": "y"}""", """
            {"op": "add", "params": {}, "inputs": {"a": [[3, 1], [1, 2]], "b": {"tensor": "x"}}}""", """
            {"steps": [
               {"id": "scaled", "op": "multiply", "inputs": {"a": "x", "b": "y"}},
               {"id": "average", "op": "mean", "inputs": {"x": "scaled"}, "params": {"axis": 0}}],
             "outputs": {"result": "average"}, "inputs": {"x": {"tensor": "x"}, "y": {"tensor": "y"}}, "store": "z"}""");

    private final Router router;
    private final HttpServer server;
    private final Thread thread = Thread.ofPlatform().daemon().name("rehearsal").unstarted(this::attempt);
    private volatile String host = "";
    private volatile boolean stopping;

    Rehearsal(Router router, HttpServer server) {
        this.router = router;
        this.server = server;
    }

    /** The event comes only for a port without TLS. */
    void start(@ObservesAsync HttpServerStart event) {
        if (Cores.ARE_PLENTY) {
            host = event.options().getHost();
            thread.start();
        }
    }

    void stop(@Observes ShutdownEvent event) throws InterruptedException {
        stopping = true;
        thread.join(MAX_LAST_WAIT.toMillis());
    }

    private void attempt() {
        try {
            LOG.debugf("Rehearsed %d rounds of requests.", run());
        } catch (IOException | RuntimeException e) {
            // A stop can cause this, and it costs only the first requests' speed.
            LOG.debug("The rehearsal broke off.", e);
        }
    }

    private InetSocketAddress ownAddress() throws IOException {
        InetAddress bound = InetAddress.getByName(host);
        return new InetSocketAddress(
                bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound, server.getPort());
    }

    /** Returns how many rounds it did. */
    private int run() throws IOException {
        long endNanos = System.nanoTime() + MAX_DURATION.toNanos();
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
                PrivateDoor door = new PrivateDoor(router, ownAddress(), service)) {
            int rounds = 0;
            for (; rounds < MAX_ROUNDS && !stopping && System.nanoTime() - endNanos < 0; rounds++) {
                for (int job = 0; job < JOBS.size(); job += JOBS_PER_CONNECTION) {
                    door.post(JOBS.subList(job, job + JOBS_PER_CONNECTION));
                }
            }
            return rounds;
        } finally {
            registry.close();
            PathUtils.deleteDirectory(folder);
        }
    }
}
