package io.warpline.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.device.Device;
import io.warpline.device.DeviceLostException;
import io.warpline.device.Futures;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.ops.Plan;
import io.warpline.ops.Planner;
import io.warpline.ops.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jboss.logging.Logger;

/**
 * One device's queues and the lanes that pull from them.
 *
 * <p>A submitted job waits for its kernels, then in the queue of its size, then runs. From submission the scheduler
 * holds the job's lease, and whoever takes the job out of the queue (a lane, or its cancellation) lets go of it.
 */
final class Scheduler implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Scheduler.class);

    /** OpenBLAS's threaded LU keeps megabytes on the caller's stack. */
    private static final long LANE_STACK_BYTES = 32L << 20;

    final DeviceLoad load;

    private final Device device;
    private final EngineListener listener;
    private final LoadingCache<Plan, Loaded> programs;
    private final LaneQueue smallJobs = new LaneQueue();
    private final LaneQueue largeJobs = new LaneQueue();
    private final List<Thread> lanes = new ArrayList<>();

    Scheduler(Device device, EngineListener listener) {
        this.device = device;
        this.listener = listener;
        this.load = new DeviceLoad(device);
        this.programs = Caffeine.newBuilder()
                .maximumWeight(Planner.MAX_CACHED_WEIGHT)
                .<Plan, Loaded>weigher((plan, _) -> plan.weight())
                .executor(Runnable::run)
                .build(plan -> new Loaded(device.load(plan)));
    }

    /** Starts a lane's thread. The result says when the lane is open, or why it is not. */
    CompletableFuture<?> startLane(Lane.Kind kind) {
        CompletableFuture<Lane.Kind> opened = new CompletableFuture<>();
        String name = device.info().id() + "-" + Names.lower(kind.name()) + "-" + lanes.size();
        lanes.add(Thread.ofPlatform()
                .daemon()
                .stackSize(LANE_STACK_BYTES)
                .name(name)
                .start(() -> {
                    try (Lane lane = device.openLane(kind)) {
                        opened.complete(kind);
                        for (List<Job> jobs = queueOf(kind).take();
                                !jobs.isEmpty();
                                jobs = queueOf(kind).take()) {
                            serve(lane, jobs);
                        }
                    } catch (RuntimeException | Error e) {
                        if (!opened.completeExceptionally(e)) {
                            lose("A lane stopped: " + e);
                        }
                    }
                }));
        return opened;
    }

    Loaded load(Plan plan) {
        return programs.get(plan);
    }

    void submit(Job job) {
        job.lease.retain();
        load.queued(job);
        var _ = job.outcome.whenComplete((_, failure) -> {
            if (failure != null) {
                withdraw(job);
            }
        });
        job.options.timeout().ifPresent(timeout -> setDeadline(job, timeout));
        var _ = job.loaded.program().ready().whenComplete((_, failure) -> {
            if (failure != null) {
                programs.invalidate(job.loaded.program().plan());
                drop(job, problemOf(failure));
            } else if (!queueOf(job.loaded.kind()).offer(job)) {
                drop(job, Problem.of(Code.UNAVAILABLE, "The service is shutting down. Send the job again."));
            } else if (job.outcome.isCompletedExceptionally()) {
                withdraw(job);
            }
        });
    }

    /** Runs what is queued, then closes the lanes. */
    @Override
    public void close() {
        smallJobs.close();
        largeJobs.close();
        for (Thread lane : lanes) {
            try {
                lane.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private LaneQueue queueOf(Lane.Kind kind) {
        return kind == Lane.Kind.SMALL ? smallJobs : largeJobs;
    }

    private static void setDeadline(Job job, Duration timeout) {
        // On a copy, so that the timer is cancelled when the job ends.
        var _ = job.outcome
                .copy()
                .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
                .whenComplete((_, failure) -> {
                    if (failure instanceof TimeoutException) {
                        job.outcome.completeExceptionally(Problem.of(
                                Code.DEADLINE_EXCEEDED,
                                "The job did not end within its timeout of %s seconds. Raise it, or send less work.",
                                timeout.toNanos() / 1e9));
                    }
                });
    }

    private void withdraw(Job job) {
        if (queueOf(job.loaded.kind()).remove(job)) {
            load.dequeued(1);
            release(job);
        }
    }

    private void drop(Job job, Problem problem) {
        load.dequeued(1);
        fail(job, problem);
    }

    private void fail(Job job, Problem problem) {
        release(job);
        job.outcome.completeExceptionally(problem);
    }

    private void release(Job job) {
        load.ended(job);
        job.lease.close();
    }

    private void serve(Lane lane, List<Job> taken) {
        load.dequeued(taken.size());
        List<Job> jobs = new ArrayList<>(taken.size());
        List<Lane.Buffers> buffers = new ArrayList<>(taken.size());
        for (Job job : taken) {
            try {
                buffers.add(job.allocateBuffers());
                jobs.add(job);
            } catch (RuntimeException | OutOfMemoryError e) {
                fail(job, problemOf(e));
            }
        }
        if (jobs.isEmpty()) {
            return;
        }
        long startedNanos = System.nanoTime();
        Lane.Timings timings;
        try {
            timings = launch(lane, jobs.getFirst().loaded.program(), buffers);
        } catch (RuntimeException | Error e) {
            Problem problem = problemOf(e);
            jobs.forEach(job -> fail(job, problem));
            return;
        }
        for (int index = 0; index < jobs.size(); index++) {
            Job job = jobs.get(index);
            // The inputs go now, so that a slow reader holds only its results.
            job.lease.keepOnly(job.downloads);
            try {
                List<Tensor> outputs =
                        job.loaded.program().plan().outputsOf(buffers.get(index).downloads());
                release(job);
                job.outcome.complete(new Completion(
                        outputs, device.info().id(), jobs.size(), startedNanos - job.queuedAtNanos, timings));
            } catch (RuntimeException e) {
                fail(job, problemOf(e));
            }
        }
    }

    private Lane.Timings launch(Lane lane, Program program, List<Lane.Buffers> buffers) {
        String failure = load.failure();
        if (failure != null) {
            throw new DeviceLostException(failure);
        }
        int jobs = buffers.size();
        load.launchStarted(jobs);
        try {
            Lane.Timings timings = lane.run(program, buffers);
            Plan plan = program.plan();
            listener.launchEnded(
                    device.info(),
                    jobs,
                    jobs * Value.totalBytes(plan.inputs()),
                    jobs * Value.totalBytes(plan.downloads()));
            return timings;
        } finally {
            load.launchEnded(jobs);
        }
    }

    private Problem problemOf(Throwable failure) {
        Throwable cause = Futures.unwrap(failure);
        if (cause instanceof DeviceLostException) {
            lose(String.valueOf(cause.getMessage()));
        }
        return Failures.problemOf(cause);
    }

    private void lose(String reason) {
        if (load.failure() == null) {
            LOG.errorf(
                    "%s is unusable until the process restarts. %s",
                    device.info().id(), reason);
            load.lost(reason);
        }
    }
}
