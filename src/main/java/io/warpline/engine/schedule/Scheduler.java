package io.warpline.engine.schedule;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.device.Device;
import io.warpline.device.DeviceLostException;
import io.warpline.device.Futures;
import io.warpline.device.Lane;
import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Inbox.Worker;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Puts a lock, a clock and the lanes' threads around the {@link Dispatcher}. Jobs reach it through an {@link Inbox}. */
public final class Scheduler implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Scheduler.class);

    /** OpenBLAS's threaded LU keeps megabytes on the caller's stack. */
    private static final long LANE_STACK_BYTES = 32L << 20;

    private final CompletableFuture<String> lost = new CompletableFuture<>();

    @GuardedBy("this")
    private final Dispatcher dispatcher;

    private final List<DeviceQueues> devices;
    private final EngineListener listener;
    private final List<Inbox> inboxes =
            Stream.of(Lane.Kind.values()).map(_ -> new Inbox()).toList();

    /** The jobs that wait for their kernels. Whoever removes one decides what becomes of it. */
    private final Set<Job> preparing = ConcurrentHashMap.newKeySet();

    private final List<Thread> lanes = new ArrayList<>();
    private volatile boolean refusing;
    private volatile boolean closed;

    public Scheduler(List<Device> devices, List<DeviceCapacity> capacities, int largeLanes, EngineListener listener) {
        this.dispatcher = new Dispatcher(devices, capacities, largeLanes, listener);
        this.devices = dispatcher.devices;
        this.listener = listener;
    }

    /** Completes with the reason when a device has failed for good. */
    public CompletableFuture<String> lost() {
        return lost;
    }

    /** Starts a lane's thread. The result says when the lane is open, or why it is not. */
    public CompletableFuture<?> startLane(int device, Lane.Kind kind) {
        DeviceQueues queues = devices.get(device);
        CompletableFuture<Lane.Kind> opened = new CompletableFuture<>();
        Worker worker = new Worker(queues, kind, new Semaphore(0));
        String name = queues.device.info().id() + "-" + Names.lower(kind.name()) + "-" + lanes.size();
        lanes.add(Thread.ofPlatform()
                .daemon()
                .stackSize(LANE_STACK_BYTES)
                .name(name)
                .start(() -> {
                    try (Lane lane = queues.device.openLane(kind)) {
                        opened.complete(kind);
                        for (Launch launch = await(worker); launch != null; launch = await(worker)) {
                            serve(lane, launch);
                        }
                    } catch (RuntimeException | Error e) {
                        if (!opened.completeExceptionally(e)) {
                            lose("The lane " + name + " stopped: " + e);
                        }
                    }
                }));
        return opened;
    }

    /** Takes over a holder's share of the job's reservation. It never blocks. */
    public void submit(Job job) {
        job.progress.queuedAtNanos = System.nanoTime();
        job.options.timeout().ifPresent(timeout -> setDeadline(job, timeout));
        CompletableFuture<?> prepared = job.prepare();
        if (prepared.state() == Future.State.SUCCESS) {
            enter(job);
            return;
        }
        preparing.add(job);
        var _ = job.outcome.whenComplete((_, _) -> endPreparing(job, Failures.WITHDRAWN));
        var _ = prepared.whenComplete((_, failure) -> endPreparing(job, failure));
    }

    public void forget(SharedTensor tensor) {
        change((state, _) -> state.forget(tensor));
    }

    /** Whatever stopped a job as its answer. A fatal error of a device stops them all. */
    public Problem problemOf(Throwable failure) {
        if (Futures.unwrap(failure) instanceof DeviceLostException fatal) {
            lose(String.valueOf(fatal.getMessage()));
        }
        return Failures.problemOf(failure);
    }

    /** Call it once in each period. A device that has hung is lost, as one that reports a failure is. */
    public void watch(Duration period) {
        List<DeviceQueues> hung = new ArrayList<>();
        change((state, _) -> state.devices.stream()
                .filter(queues -> queues.hasHungAfter(period))
                .forEach(hung::add));
        hung.forEach(queues -> lose("The device " + queues.device.info().id() + " has hung: its launches are more than "
                + Launch.MIN_PATIENCE.toMinutes() + " minutes overdue."));
    }

    /** Answers every job with this problem, now and from now on. */
    public void halt(Problem problem) {
        refusing = true;
        List<Job> jobs = new ArrayList<>();
        change((state, _) -> jobs.addAll(state.halt(problem)));
        jobs.forEach(job -> job.outcome.completeExceptionally(problem));
        preparing.forEach(job -> endPreparing(job, problem));
    }

    public List<DeviceLoad> loads() {
        List<DeviceLoad> loads = new ArrayList<>();
        change((state, now) ->
                state.devices.forEach(queues -> loads.add(queues.load(lost.isDone() ? lost.join() : null, now))));
        return loads;
    }

    public synchronized long runningJobs() {
        return dispatcher.devices.stream()
                .flatMap(DeviceQueues::underWay)
                .map(task -> task.job)
                .filter(job -> job.hasClient() && !job.outcome.isDone())
                .distinct()
                .count();
    }

    /** Runs what is queued, then closes the lanes. */
    @Override
    public void close() {
        refusing = true;
        change((state, _) -> {
            state.refuse(Failures.SHUTTING_DOWN);
            closed = true;
        });
        for (Thread lane : lanes) {
            try {
                lane.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void endPreparing(Job job, @Nullable Throwable failure) {
        if (!preparing.remove(job)) {
            return;
        }
        if (failure == null) {
            enter(job);
        } else {
            job.conclude(problemOf(failure));
        }
    }

    private void enter(Job job) {
        inboxOf(job.firstKind()).add(job);
        if (refusing) {
            // No lane may be left to look into the inbox.
            change((_, _) -> {});
        }
        var _ = job.outcome.whenComplete((_, failure) -> {
            if (failure != null && !job.isConcluded()) {
                change((state, _) -> state.stop(job, Failures.WITHDRAWN));
            }
        });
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

    /** Waits for the lane's next launch. It returns null once the scheduler has closed and every job has ended. */
    private @Nullable Launch await(Worker worker) {
        Inbox inbox = inboxOf(worker.kind());
        List<Launch> started = new ArrayList<>(1);
        AtomicBoolean isOver = new AtomicBoolean();
        while (true) {
            worker.wakeup().drainPermits();
            change((state, now) -> {
                inbox.markAwake(worker);
                Launch launch = state.start(worker.queues(), worker.kind(), now);
                if (launch != null) {
                    started.add(launch);
                } else if (closed && state.isIdle()) {
                    isOver.set(true);
                } else {
                    inbox.markIdle(worker);
                }
            });
            if (!started.isEmpty() || isOver.get()) {
                return isOver.get() ? null : started.getFirst();
            }
            inbox.sleep(worker);
        }
    }

    private void serve(Lane lane, Launch launch) {
        ObjLongConsumer<Dispatcher> ending;
        try {
            Lane.Timings timings = launch.run(lane, listener);
            ending = (state, now) -> state.succeed(launch, timings, now);
        } catch (RuntimeException | Error e) {
            Problem problem = problemOf(e);
            ending = (state, now) -> state.fail(launch, problem, now);
        }
        change(ending);
        launch.release();
    }

    /** Changes the dispatcher, at the present time. Jobs are concluded once the lock is released. */
    private void change(ObjLongConsumer<Dispatcher> action) {
        List<Job> ended;
        synchronized (this) {
            long now = System.nanoTime();
            for (Inbox inbox : inboxes) {
                for (Job job = inbox.poll(); job != null; job = inbox.poll()) {
                    dispatcher.submit(job, now);
                }
            }
            action.accept(dispatcher, System.nanoTime());
            boolean isOver = closed && dispatcher.isIdle();
            inboxes.forEach(inbox -> inbox.wake(isOver));
            ended = dispatcher.takeEnded();
        }
        ended.forEach(job -> job.conclude(job.progress.failure));
    }

    private Inbox inboxOf(Lane.Kind kind) {
        return kind == Lane.Kind.SMALL ? inboxes.getFirst() : inboxes.getLast();
    }

    /** A fatal error spoils every GPU's context in the process. */
    private void lose(String reason) {
        if (lost.complete(reason)) {
            LOG.errorf("The devices are unusable until the process restarts. %s", reason);
        }
        halt(Failures.DEVICE_LOST);
    }
}
