package io.warpline.service;

import io.warpline.compiler.Planner;
import io.warpline.cpu.CpuBackend;
import io.warpline.engine.Engine;
import io.warpline.engine.FakeDevice;
import io.warpline.engine.memory.HostMemory;
import io.warpline.service.admission.JobLimits;
import io.warpline.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a service on the CPU, with no front door, and checks that the test leaves no job in it. */
abstract class OnService {
    static final String TENANT = "tenant";
    static final long AMPLE_BYTES = 1 << 28;
    static final Duration PATIENCE = Duration.ofMinutes(2);

    final CpuBackend backend = new CpuBackend(1, 1L << 30, AMPLE_BYTES);
    final Engine engine = new Engine(
            backend.devices(),
            new HostMemory(backend.hostMemory(), AMPLE_BYTES, 100),
            new Engine.Lanes(1, 1),
            FakeDevice.MAX_JOB_TIME,
            FakeDevice.DEAF);
    JobService service;

    private final JobLimits limits;

    /** {@code limitBytes} bounds a result, and the stored tensors. */
    OnService(long limitBytes) {
        this.limits = new JobLimits(AMPLE_BYTES, limitBytes, limitBytes, 100);
    }

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        service = new JobService(
                engine,
                new Planner(backend.capabilities()),
                Store.embedded(folder, new Store.Limits(1, 1, PATIENCE), InstantSource.system()),
                limits,
                PATIENCE,
                List.of());
    }

    @AfterEach
    void close() {
        awaitNoJobs();
        service.close();
        engine.close();
        backend.close();
    }

    final void awaitNoJobs() {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .atMost(PATIENCE)
                .until(() -> engine.hostMemory().jobsInFlight() == 0);
    }
}
