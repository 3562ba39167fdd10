package io.warpline.engine.schedule;

import io.warpline.device.Device;
import io.warpline.device.Lane;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every scheduling decision, as a state machine with no lock, thread or clock. The {@link Scheduler} drives it with real lanes,
 * and the tests' simulation with fake ones.
 *
 * <pre>
 *   submit ──► task ──place──► a device's queues ──start──► launch ──finish──► ended
 *               ▲                                                     │
 *               └────────── a next part, combining, or a retry ───────┘
 * </pre>
 *
 * <p>A task goes to the device that would finish it soonest. A split job has only as many parts under way as there are large
 * lanes, and each further part is placed when one ends. So faster devices take more of them, and other jobs get in between.
 *
 * <p>A long task takes one launch for each of its pieces, and goes back to its device's queue between them. There it can be stopped.
 *
 * <p>Each submitted job comes out of {@link #takeEnded} exactly once, and only when none of its tasks is running.
 */
final class Dispatcher {
    /** A task that has run out of memory this often is refused. */
    static final int MAX_ATTEMPTS = 3;

    final List<DeviceQueues> devices;

    private final int window;
    private List<Job> ended = new ArrayList<>();
    private long openJobs;
    private long sequence;
    private @Nullable Problem refusal;

    Dispatcher(List<Device> all, List<DeviceCapacity> capacities, int largeLanes, EngineListener listener) {
        this.devices = IntStream.range(0, all.size())
                .mapToObj(index -> new DeviceQueues(index, all.get(index), capacities.get(index), largeLanes, listener))
                .toList();
        this.window = largeLanes * devices.size();
    }

    /** Takes a job whose strategy is prepared. */
    void submit(Job job, long nowNanos) {
        openJobs++;
        if (refusal == null) {
            release(job, job.progress.queuedAtNanos, nowNanos);
        } else {
            stop(job, refusal);
        }
    }

    /** Drops what a submitted job has queued. It ends with this problem, or an earlier one, once its launches have. */
    void stop(Job job, Problem problem) {
        Progress progress = job.progress;
        if (progress.hasEnded) {
            return;
        }
        if (progress.failure == null) {
            progress.failure = problem;
        }
        for (Task task : List.copyOf(progress.open)) {
            if (task.waitingAt != null) {
                task.waitingAt.remove(task);
                progress.open.remove(task);
            }
        }
        endIfSettled(job);
    }

    /** The next launch for a free lane, or null if it must wait. */
    @Nullable
    Launch start(DeviceQueues queues, Lane.Kind kind, long nowNanos) {
        return queues.canStart(kind) ? queues.start(kind, nowNanos) : null;
    }

    void succeed(Launch launch, Lane.Timings timings, long nowNanos) {
        if (!launch.tasks().isEmpty() && !launch.endsTasks()) {
            pause(launch, timings, nowNanos);
            return;
        }
        launch.queues().finish(launch, true, nowNanos);
        for (Batch batch : launch.batches()) {
            for (Task task : batch.tasks()) {
                task.job.progress.open.remove(task);
                task.job.progress.add(launch, batch, timings);
                task.job.progress.finishedTasks++;
                release(task.job, nowNanos, nowNanos);
                endIfSettled(task.job);
            }
        }
    }

    /**
     * Tasks that have run out of memory are placed again, and the others fail their jobs. If the launch had several batches, any of them may
     * be to blame, so each is tried again in a launch of its own.
     */
    void fail(Launch launch, Problem problem, long nowNanos) {
        DeviceQueues queues = launch.queues();
        queues.finish(launch, false, nowNanos);
        if (launch.tasks().isEmpty()) {
            // By now another tenant's task may lead the queue, and may need no room at all.
            stop(launch.leader().job, problem);
        }
        for (Task task : launch.tasks()) {
            if (launch.batches().size() > 1 && task.job.progress.failure == null) {
                task.hasFailedMixed = true;
                place(task, nowNanos);
            } else if (problem.code() == Code.OVERLOADED
                    && task.job.progress.failure == null
                    && ++task.failures < MAX_ATTEMPTS) {
                task.hasSaved = false;
                queues.ranOutOfMemory(task, nowNanos);
                place(task, nowNanos);
            } else {
                task.job.progress.open.remove(task);
                stop(task.job, problem);
            }
        }
    }

    /** Ends every later job with this problem, or an earlier one. */
    void refuse(Problem problem) {
        if (refusal == null) {
            refusal = problem;
        }
    }

    /** Also stops the jobs that are under way, and returns them, since their lanes may never come back. */
    List<Job> halt(Problem problem) {
        refuse(problem);
        List<Job> jobs = devices.stream()
                .flatMap(DeviceQueues::tasks)
                .map(task -> task.job)
                .distinct()
                .toList();
        jobs.forEach(job -> stop(job, problem));
        return jobs;
    }

    /** Frees the copies of a tensor that nothing holds any more. */
    void forget(SharedTensor tensor) {
        devices.forEach(queues -> queues.residency.drop(tensor));
    }

    /** The jobs that have ended since the last call. The caller concludes them. */
    List<Job> takeEnded() {
        if (ended.isEmpty()) {
            return List.of();
        }
        List<Job> taken = ended;
        ended = new ArrayList<>();
        return taken;
    }

    boolean isIdle() {
        return openJobs == 0;
    }

    private void pause(Launch launch, Lane.Timings timings, long nowNanos) {
        Job job = launch.leader().job;
        launch.queues().pause(launch, timings, nowNanos);
        job.progress.add(launch, launch.batches().getFirst(), timings);
        if (job.progress.failure != null) {
            stop(job, job.progress.failure);
        }
    }

    /** Places the job's next tasks. Combining waits for all the parts. */
    private void release(Job job, long arrivalNanos, long nowNanos) {
        Progress progress = job.progress;
        ChosenSplit split = job.strategy.splitIntoTasks();
        long ready = split == null || progress.finishedTasks >= split.parts() ? job.taskCount() : split.parts();
        // Parts that overlap would count each other's time.
        int most = job.profile == null ? window : 1;
        while (progress.failure == null && progress.releasedTasks < ready && progress.open.size() < most) {
            Task task = new Task(job, progress.releasedTasks++, arrivalNanos, sequence++);
            progress.open.add(task);
            place(task, nowNanos);
        }
    }

    private void place(Task task, long nowNanos) {
        DeviceQueues best = devices.getFirst();
        double soonest = Double.POSITIVE_INFINITY;
        for (int index = 0; devices.size() > 1 && index < devices.size(); index++) {
            DeviceQueues queues = devices.get(index);
            double finish = queues.capacity.couldHold(task.executable) ? queues.finishNanos(task, nowNanos) : soonest;
            if (finish < soonest) {
                best = queues;
                soonest = finish;
            }
        }
        best.enqueue(task);
    }

    private void endIfSettled(Job job) {
        if (job.progress.open.isEmpty()) {
            job.progress.hasEnded = true;
            ended.add(job);
            openJobs--;
        }
    }
}
