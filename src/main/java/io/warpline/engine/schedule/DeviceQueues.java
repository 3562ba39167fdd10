package io.warpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Device;
import io.warpline.device.Lane;
import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.memory.DeviceCopy;
import io.warpline.engine.memory.SharedTensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One device as the {@link Dispatcher} sees it: its queues, its memory and its throughput. It has no lock, thread or clock. */
final class DeviceQueues {
    /** For this long after memory ran out, as it does when another process takes it, tasks of that size go elsewhere if they can. */
    private static final Duration SHORTAGE = Duration.ofSeconds(10);

    /** A first retry has this share of the device to spare, for scratch memory that a library did not announce. */
    private static final int SPARE_SHARE = 8;

    final int index;
    final Device device;
    final DeviceCapacity capacity;
    final Residency residency;

    private final LaneGroup small = new LaneGroup();
    private final LaneGroup large = new LaneGroup();
    private final LongTasks longTasks;

    /** For each stored tensor, how many queued tasks will bring it here. */
    private final Map<SharedTensor, Integer> expected = new HashMap<>();

    private long shortOfBytes = Long.MAX_VALUE;
    private long shortUntilNanos;
    private long busySinceNanos;
    private long busyNanos;

    /** For how long it has been busy with no launch ending. */
    private Duration silence = Duration.ZERO;

    DeviceQueues(int index, Device device, DeviceCapacity capacity, int largeLanes, EngineListener listener) {
        this.index = index;
        this.device = device;
        this.capacity = capacity;
        this.longTasks = new LongTasks(capacity, largeLanes);
        this.residency = new Residency(capacity, tensor -> new DeviceCopy(tensor, device, listener));
    }

    /** When the task would end here, in nanoseconds from now: after the work ahead of it, its uploads, and those that it forces on others. */
    double finishNanos(Task task, long nowNanos) {
        long newBytes = capacity.frameBytes(task.executable);
        long movedBytes = 0;
        for (SharedTensor tensor : task.distinctTensors) {
            if (!residency.has(tensor) && !expected.containsKey(tensor)) {
                newBytes += tensor.blockBytes();
                movedBytes +=
                        task.outputs.contains(tensor) ? 0 : tensor.type().sizeBytes() * (tensor.isOnHost() ? 1 : 2);
            }
        }
        long cost = task.executable.cost() + movedBytes + Math.max(0, newBytes - residency.freeBytes());
        boolean isShort = newBytes >= shortOfBytes && nowNanos - shortUntilNanos < 0;
        return lanesOf(task.kind()).nanosWith(cost, nowNanos) + (isShort ? (double) SHORTAGE.toNanos() : 0);
    }

    void enqueue(Task task) {
        task.longRun = task.executable.isLong()
                ? new LongRun(device, task.executable.programs().get(index))
                : null;
        task.costLeft = task.executable.cost();
        lanesOf(task.kind()).backlogCost += task.costLeft;
        queue(task);
    }

    /** Drops a task that waits, and frees what it holds. */
    void remove(Task task) {
        LaneGroup lanes = lanesOf(task.kind());
        boolean wasAside = longTasks.remove(task);
        if (!wasAside) {
            lanes.queue.remove(task);
        }
        lanes.backlogCost -= task.costLeft;
        stopExpecting(task);
        if (task.longRun != null && task.isResuming()) {
            release(task, task.longRun.copies, false);
        } else if (wasAside) {
            reconsider();
        }
        findLeader();
    }

    /**
     * Whether a free lane of this kind has something to do. A leader that lacks the memory of short launches is not overtaken, so it
     * cannot starve.
     */
    boolean canStart(Lane.Kind kind) {
        LaneGroup lanes = lanesOf(kind);
        if (lanes.queue.size() == 0) {
            return false;
        }
        Task leader = lanes.queue.leader();
        for (Launch launch : lanes.running) {
            if (launch.tasks().isEmpty() || launch.leader().failures > 0 || leader.failures > 0) {
                return false;
            }
        }
        return leader.isResuming() || residency.canHold(leader);
    }

    /** Starts the next launch. {@link #canStart} must hold. */
    Launch start(Lane.Kind kind, long nowNanos) {
        LaneGroup lanes = lanesOf(kind);
        Task leader = lanes.queue.leader();
        List<DeviceCopy> unsaved = leader.isResuming() ? List.of() : residency.makeRoom(leader, spareBytes(leader));
        Launch launch;
        if (unsaved.isEmpty()) {
            launch = Launch.of(this, kind, takeBatches(lanes.queue, leader), nowNanos);
            findLeader();
        } else {
            launch = Launch.saving(this, kind, leader, unsaved, nowNanos);
            leader.hasSaved = true;
        }
        if (isIdle()) {
            busySinceNanos = nowNanos;
        }
        lanes.begin(launch);
        return launch;
    }

    /** Ends a launch, and with it its tasks' time here. */
    void finish(Launch launch, boolean succeeded, long nowNanos) {
        LaneGroup lanes = vacate(launch, nowNanos);
        if (launch.tasks().isEmpty()) {
            residency.dropSaved(launch.unsaved());
            return;
        }
        long cost = 0;
        for (Batch batch : launch.batches()) {
            cost += batch.tasks().size() * batch.leader().costLeft;
            release(batch.leader(), batch.copies(), succeeded);
        }
        lanes.backlogCost -= cost;
        if (succeeded) {
            lanes.observe(cost, nowNanos);
        }
        findLeader();
    }

    /** Ends a piece that is not the last. Its task keeps its memory, and queues for another turn. */
    void pause(Launch launch, Lane.Timings timings, long nowNanos) {
        LaneGroup lanes = vacate(launch, nowNanos);
        Task task = launch.leader();
        LongRun run = requireNonNull(task.longRun);
        run.pass(timings.computeNanos());
        long cost = task.costLeft - (long) ((double) task.executable.cost() * run.pieces.shareLeft());
        task.costLeft -= cost;
        lanes.backlogCost -= cost;
        lanes.observe(cost, nowNanos);
        if (longTasks.endPiece(task)) {
            reconsider();
        }
        // It has waited out its priority once. To do so for every piece would take days.
        task.arrive(nowNanos, lanes.queue.priorityBeside(task));
        queue(task);
    }

    void ranOutOfMemory(Task task, long nowNanos) {
        shortOfBytes = capacity.frameBytes(task.executable);
        shortUntilNanos = nowNanos + SHORTAGE.toNanos();
    }

    /**
     * Notes that a period has passed, and says whether every launch here is overdue. One that is not may be what the others wait
     * for. It counts periods and reads no clock, so a process that was paused does not take that for a hang.
     */
    boolean hasHungAfter(Duration period) {
        silence = isIdle() ? Duration.ZERO : silence.plus(period);
        return !isIdle() && launches().allMatch(launch -> (double) silence.toNanos() > launch.patienceNanos());
    }

    /** Of all that is queued or running, for the tests' audit. */
    long backlogCost() {
        return small.backlogCost + large.backlogCost;
    }

    /** Those that are queued or running. */
    Stream<Task> tasks() {
        return Stream.of(small.queue.stream(), large.queue.stream(), longTasks.aside(), launched())
                .flatMap(tasks -> tasks);
    }

    /** Those that run, or are between two of their pieces. */
    Stream<Task> underWay() {
        return Stream.concat(launched(), longTasks.paused());
    }

    DeviceLoad load(@Nullable String failure, long nowNanos) {
        return new DeviceLoad(
                device,
                small.queue.size()
                        + (long) large.queue.size()
                        + longTasks.asideCount()
                        - longTasks.paused().count(),
                (int) underWay().count(),
                small.running.size() + large.running.size(),
                busyNanos + (isIdle() ? 0 : nowNanos - busySinceNanos),
                residency.copyBytes(),
                residency.lookups.snapshot(),
                failure);
    }

    private void queue(Task task) {
        lanesOf(task.kind()).queue.add(task);
        task.waitingAt = this;
        task.distinctTensors.forEach(tensor -> expected.merge(tensor, 1, Integer::sum));
        findLeader();
    }

    /** Sets aside the large tasks that must wait for long ones, until one leads that need not. */
    private void findLeader() {
        while (longTasks.areUnderWay() && large.queue.size() > 0) {
            Task leader = large.queue.leader();
            if (!longTasks.setAside(leader)) {
                return;
            }
            large.queue.remove(leader);
        }
    }

    private void reconsider() {
        longTasks.reconsider().forEach(large.queue::add);
    }

    /** The leader's batch, and those that follow it in the queue for as long as they can join it. So none overtakes another. */
    private List<Batch> takeBatches(FairQueue queue, Task leader) {
        List<Batch> batches = new ArrayList<>();
        batches.add(takeBatch(queue, leader, leader.executable.maxMergedJobs()));
        LaunchRoom room = new LaunchRoom(capacity);
        while (leader.canMix() && queue.size() > 0) {
            room.take(batches.getLast());
            Task next = queue.leader();
            int places = room.placesFor(next);
            if (places == 0 || !residency.hasRoomFor(next)) {
                break;
            }
            batches.add(takeBatch(queue, next, places));
        }
        return batches;
    }

    private Batch takeBatch(FairQueue queue, Task leader, int most) {
        Batch batch = new Batch(queue.take(most), claim(leader));
        batch.tasks().forEach(this::stopExpecting);
        return batch;
    }

    /** A long task claims its memory at its first piece. */
    private List<DeviceCopy> claim(Task leader) {
        LongRun run = leader.longRun;
        if (run == null) {
            return residency.claim(leader);
        }
        if (!run.isResuming()) {
            run.copies = residency.claim(leader);
        }
        longTasks.beginPiece(leader, run);
        return run.copies;
    }

    private void release(Task leader, List<DeviceCopy> copies, boolean succeeded) {
        residency.release(leader, copies);
        if (!succeeded) {
            leader.outputs.forEach(residency::drop);
        }
        if (leader.longRun != null) {
            leader.longRun.free();
            longTasks.end(leader);
            reconsider();
        }
    }

    private LaneGroup vacate(Launch launch, long nowNanos) {
        LaneGroup lanes = lanesOf(launch.kind());
        lanes.running.remove(launch);
        silence = Duration.ZERO;
        if (isIdle()) {
            busyNanos += nowNanos - busySinceNanos;
        }
        return lanes;
    }

    private Stream<Task> launched() {
        return launches().flatMap(launch -> launch.tasks().stream());
    }

    private Stream<Launch> launches() {
        return Stream.concat(small.running.stream(), large.running.stream());
    }

    /** After a second failure every idle tensor goes. It asks once, since new tensors may keep coming. */
    private long spareBytes(Task task) {
        return task.failures == 0 || task.hasSaved
                ? 0
                : capacity.capacityBytes() / (task.failures == 1 ? SPARE_SHARE : 1);
    }

    private void stopExpecting(Task task) {
        task.waitingAt = null;
        task.distinctTensors.forEach(
                tensor -> expected.computeIfPresent(tensor, (_, count) -> count == 1 ? null : count - 1));
    }

    private boolean isIdle() {
        return small.running.isEmpty() && large.running.isEmpty();
    }

    private LaneGroup lanesOf(Lane.Kind kind) {
        return kind == Lane.Kind.SMALL ? small : large;
    }
}
