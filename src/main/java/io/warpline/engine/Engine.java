package io.warpline.engine;

import io.warpline.device.Device;
import io.warpline.device.DeviceLostException;
import io.warpline.device.Futures;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.device.StartupException;
import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.executable.Executables;
import io.warpline.engine.executable.Strategy;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.DeviceLoad;
import io.warpline.engine.schedule.EngineListener;
import io.warpline.engine.schedule.Failures;
import io.warpline.engine.schedule.Job;
import io.warpline.engine.schedule.Scheduler;
import io.warpline.job.JobOptions;
import io.warpline.plan.Plan;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Admits what plans need, and runs them on the devices. */
public final class Engine implements AutoCloseable {
    /** A pooled block goes back to the system after one to two of these without use. */
    private static final Duration TRIM_PERIOD = Duration.ofMinutes(1);

    private static final Duration WATCH_PERIOD = Duration.ofSeconds(10);

    /** The lanes of each device, for small and for large jobs. */
    public record Lanes(int small, int large) {}

    /**
     * Where a job's outputs go, other than to memory that is reserved for them.
     *
     * @param kept the positions of those that are to be stored
     * @param targets none, or host memory for each of the others, which lives as long as the job's reservation
     */
    public record Outputs(Set<Integer> kept, List<MemorySegment> targets) {}

    private final HostMemory hostMemory;
    private final List<Device> devices;
    private final Lanes lanes;
    private final Executables executables;
    private final Scheduler scheduler;

    /** A thread for trimming and one for watching, since a device that has hung holds up the first. */
    private final ScheduledExecutorService timers = Executors.newScheduledThreadPool(
            2, Thread.ofPlatform().daemon().name("engine-timer-", 0).factory());

    /** Returns once every lane is open. The engine owns {@code hostMemory}, but not the devices. It refuses a job that it expects to take longer than {@code maxJobTime}. */
    public Engine(
            List<Device> devices, HostMemory hostMemory, Lanes lanes, Duration maxJobTime, EngineListener listener) {
        this.hostMemory = hostMemory;
        List<DeviceCapacity> capacities = DeviceCapacity.of(devices, lanes.small());
        this.devices = devices;
        this.lanes = lanes;
        this.executables = new Executables(devices, capacities, lanes.large(), maxJobTime);
        this.scheduler = new Scheduler(devices, capacities, lanes.large(), listener);
        List<CompletableFuture<?>> opening = new ArrayList<>();
        for (int device = 0; device < devices.size(); device++) {
            for (int lane = 0; lane < laneCount(); lane++) {
                opening.add(scheduler.startLane(device, lane < lanes.small() ? Lane.Kind.SMALL : Lane.Kind.LARGE));
            }
        }
        try {
            opening.forEach(Futures::join);
            if (capacities.stream().anyMatch(capacity -> capacity.largeCapacityBytes() < capacity.smallBytes())) {
                throw new StartupException(
                        "The device memory ceiling leaves no room beside the lanes. Raise WARPLINE_DEVICE_MEMORY.");
            }
        } catch (RuntimeException e) {
            scheduler.close();
            throw e;
        }
        var _ = timers.scheduleWithFixedDelay(
                () -> scheduler.watch(WATCH_PERIOD),
                WATCH_PERIOD.toSeconds(),
                WATCH_PERIOD.toSeconds(),
                TimeUnit.SECONDS);
        var _ = timers.scheduleWithFixedDelay(
                this::trim, TRIM_PERIOD.toSeconds(), TRIM_PERIOD.toSeconds(), TimeUnit.SECONDS);
    }

    public HostMemory hostMemory() {
        return hostMemory;
    }

    public List<DeviceLoad> loads() {
        return scheduler.loads();
    }

    /** Of each device. */
    public int laneCount() {
        return lanes.small() + lanes.large();
    }

    /** The jobs that have a launch under way and no answer yet. A split job counts once. */
    public long runningJobs() {
        return scheduler.runningJobs();
    }

    /** Completes with the reason when a device has failed for good. Every job then gets a 503. */
    public CompletableFuture<String> lost() {
        return scheduler.lost().copy();
    }

    /**
     * The second stage of admission: decides how the plan runs, and reserves the results' memory in {@code reservation}. It never
     * waits for other jobs, but a plan that is new to it takes a while to load.
     *
     * @throws Problem if the job cannot run now, or ever
     */
    public Job admit(Plan plan, Outputs outputs, Reservation reservation, String tenant, JobOptions options) {
        requireDevices();
        return admit(
                executables.of(plan, outputs.kept(), options.overlapsCopies()),
                outputs.targets(),
                reservation,
                tenant,
                options);
    }

    /** How many jobs of this plan a {@linkplain Job stack} may have. It may take a while too. */
    public int maxRowsOf(Plan plan) {
        return executables.of(plan, Set.of(), false).maxRows();
    }

    /** As {@link #admit}, for a stack of up to so many. It may get more rows than jobs. */
    public Job admitStack(Plan plan, int jobs, Reservation reservation, String tenant, JobOptions options) {
        requireDevices();
        Strategy strategy = executables.of(plan, Set.of(), false);
        if (jobs > strategy.maxRows()) {
            // The plan has been loaded anew since the caller asked, and with other estimates.
            throw Problem.of(Code.OVERLOADED, "A launch no longer has room for %d jobs. Try again.", jobs);
        }
        return new Job(strategy, jobs, reservation, List.of(), List.of(), tenant, options, scheduler::submit);
    }

    /** As {@link #admit}, for an event loop. If the plan would have to be loaded, it reserves nothing and returns null. */
    public @Nullable Job admitIfLoaded(
            Plan plan, Outputs outputs, Reservation reservation, String tenant, JobOptions options) {
        requireDevices();
        Strategy strategy = executables.ifLoaded(plan, outputs.kept(), options.overlapsCopies());
        return strategy == null ? null : admit(strategy, outputs.targets(), reservation, tenant, options);
    }

    /**
     * Loads the plan afresh, but compiles, reserves and runs nothing.
     *
     * @throws Problem if no device could ever run it
     */
    public Estimate estimate(Plan plan, Set<Integer> kept) {
        return Estimate.of(executables.choose(plan, kept, false));
    }

    /** Loads a plan, which takes a while, and completes once it has all its own kernels. */
    public CompletableFuture<?> compile(Plan plan, Set<Integer> kept, String tenant, JobOptions options) {
        return executables
                .of(plan, kept, options.overlapsCopies())
                .prepare(new Program.Demand(tenant, Program.Readiness.COMPILED, () -> false));
    }

    /** Whether that has been done, or a job has waited for it. */
    public boolean isCompiled(Plan plan, Set<Integer> kept, JobOptions options) {
        Strategy strategy = executables.ifLoaded(plan, kept, options.overlapsCopies());
        return strategy != null && strategy.isCompiled();
    }

    /** Makes a tensor that jobs can share, which the caller holds. It takes over {@code backing}. */
    public SharedTensor share(TensorType type, SharedTensor.Backing backing) {
        return new SharedTensor(type, backing, scheduler::forget);
    }

    /** Turns whatever stopped a request into its answer, and takes note of a device's fatal error. */
    public Problem problemOf(Throwable failure) {
        return scheduler.problemOf(failure);
    }

    /** Gives up on the jobs that are under way, and refuses later ones. */
    public void abandonJobs() {
        scheduler.halt(Failures.SHUTTING_DOWN);
    }

    /** Runs the jobs that are queued, refuses later ones, and frees the idle pools. */
    @Override
    public void close() {
        timers.shutdownNow();
        scheduler.close();
        hostMemory.close();
    }

    private void requireDevices() {
        if (scheduler.lost().isDone()) {
            throw Failures.DEVICE_LOST;
        }
    }

    private Job admit(
            Strategy strategy,
            List<MemorySegment> targets,
            Reservation reservation,
            String tenant,
            JobOptions options) {
        List<SharedTensor> kept = strategy.keptOutputs().isEmpty()
                ? List.of()
                : strategy.keptOutputs().stream()
                        .map(position ->
                                strategy.whole().plan().outputs().get(position).type())
                        .map(type -> reservation.attach(share(type, reservation.reserveScratch(type.sizeBytes()))))
                        .toList();
        return new Job(strategy, Job.NO_STACK, reservation, kept, targets, tenant, options, scheduler::submit);
    }

    private void trim() {
        try {
            hostMemory.trim();
            devices.forEach(device -> device.memory().trim());
        } catch (DeviceLostException e) {
            var _ = scheduler.problemOf(e);
        }
    }
}
