package io.warpline.engine;

import io.warpline.device.BlockPool;
import io.warpline.device.Device;
import io.warpline.device.Futures;
import io.warpline.device.Lane;
import io.warpline.ops.JobOptions;
import io.warpline.ops.Plan;
import io.warpline.ops.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Places jobs on devices, and admits what their plans need. */
public final class Engine implements AutoCloseable {
    /** A pooled block goes back to the system after one to two of these without use. */
    private static final Duration TRIM_PERIOD = Duration.ofMinutes(1);

    /** The lanes of each device, for small and for large jobs. */
    public record Lanes(int small, int large) {}

    private final HostMemory hostMemory;
    private final List<Scheduler> schedulers;
    private final ScheduledExecutorService trimmer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("pool-trimmer").factory());

    /** Returns once every lane is open. The engine owns {@code hostMemory}, but not the devices. */
    public Engine(List<Device> devices, HostMemory hostMemory, Lanes lanes, EngineListener listener) {
        this.hostMemory = hostMemory;
        this.schedulers =
                devices.stream().map(device -> new Scheduler(device, listener)).toList();
        List<CompletableFuture<?>> opening = new ArrayList<>();
        for (Scheduler scheduler : schedulers) {
            for (int lane = 0; lane < lanes.small() + lanes.large(); lane++) {
                opening.add(scheduler.startLane(lane < lanes.small() ? Lane.Kind.SMALL : Lane.Kind.LARGE));
            }
        }
        try {
            opening.forEach(Futures::join);
        } catch (RuntimeException e) {
            schedulers.forEach(Scheduler::close);
            throw e;
        }
        var _ = trimmer.scheduleWithFixedDelay(
                this::trim, TRIM_PERIOD.toSeconds(), TRIM_PERIOD.toSeconds(), TimeUnit.SECONDS);
    }

    public HostMemory hostMemory() {
        return hostMemory;
    }

    public List<DeviceLoad> loads() {
        return schedulers.stream().map(scheduler -> scheduler.load).toList();
    }

    /**
     * The second stage of admission: picks the working device with the least to do that can hold the job, and reserves
     * the results' memory in {@code lease}. It never blocks.
     *
     * @throws Problem if the job cannot run now, or ever
     */
    public Job admit(Plan plan, Lease lease, String tenant, JobOptions options) {
        Scheduler chosen = place(plan);
        List<HostBuffer> downloads = new ArrayList<>(plan.downloads().size());
        for (Value download : plan.downloads()) {
            downloads.add(lease.reserve(download.sizeBytes()));
        }
        return new Job(chosen, chosen.load(plan), lease, tenant, options, downloads);
    }

    /** Runs the jobs that are queued, refuses later ones, and frees the idle pools. */
    @Override
    public void close() {
        trimmer.shutdownNow();
        schedulers.forEach(Scheduler::close);
        hostMemory.close();
    }

    private Scheduler place(Plan plan) {
        Scheduler best = null;
        Scheduler tooSmall = null;
        for (Scheduler candidate : schedulers) {
            if (candidate.load.failure() != null) {
                continue;
            }
            if (!candidate.load.device().memory().couldFit(candidate.load(plan).footprintBytes())) {
                tooSmall = candidate;
            } else if (best == null || candidate.load.backlogBytes() < best.load.backlogBytes()) {
                best = candidate;
            }
        }
        if (best != null) {
            return best;
        }
        if (tooSmall == null) {
            throw Problem.of(
                    Code.UNAVAILABLE, "No device is working, and the service needs a restart. Send the job again.");
        }
        throw Problem.tooLarge(
                "The job needs %s of device memory, and %s has %s for jobs. Send a smaller batch, or raise WARPLINE_DEVICE_MEMORY.",
                ByteSizes.describe(BlockPool.blockSize(tooSmall.load(plan).footprintBytes())),
                tooSmall.load.device().info().id(),
                ByteSizes.describe(tooSmall.load.device().memory().capacityBytes()));
    }

    private void trim() {
        hostMemory.pool.trim();
        schedulers.forEach(scheduler -> scheduler.load.device().memory().trim());
    }
}
