package io.warpline.engine;

import io.warpline.device.Device;
import io.warpline.device.Lane;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One device as the {@link Dispatcher} sees it: its queues, its memory and its pace. It has no lock, thread or clock. */
final class Station {
    /** For this long after memory ran out, as it does when another process takes it, tasks of that size go elsewhere if they can. */
    private static final Duration SHORTAGE = Duration.ofSeconds(10);

    /** A first retry has this share of the device to spare, for scratch memory that a library did not announce. */
    private static final int SPARE_SHARE = 8;

    /** The work of one kind of lane. */
    private static final class Line {
        final FairQueue queue = new FairQueue();
        final List<Launch> running = new ArrayList<>();
        final Pace pace = new Pace();

        /** Of what is queued or running. */
        long backlogCost;

        /** Since when its time has not been counted. */
        long markNanos;
    }

    final int index;
    final Device device;
    final Room room;
    final Residency residency;

    private final Line small = new Line();
    private final Line large = new Line();

    /** For each stored tensor, how many queued tasks will bring it here. */
    private final Map<SharedTensor, Integer> expected = new HashMap<>();

    private long shortOfBytes = Long.MAX_VALUE;
    private long shortUntilNanos;
    private long busySinceNanos;
    private long busyNanos;

    Station(int index, Device device, Room room, EngineListener listener) {
        this.index = index;
        this.device = device;
        this.room = room;
        this.residency = new Residency(room, tensor -> new DeviceCopy(tensor, device, listener));
    }

    /** When the task would end here, in nanoseconds from now: after the work ahead of it, its uploads, and those that it forces on others. */
    double finishNanos(Task task, long nowNanos) {
        long newBytes = room.frameBytes(task.loaded);
        long movedBytes = 0;
        for (SharedTensor tensor : task.distinctTensors) {
            if (!residency.has(tensor) && !expected.containsKey(tensor)) {
                newBytes += tensor.blockBytes();
                movedBytes +=
                        task.outputs().contains(tensor) ? 0 : tensor.type().sizeBytes() * (tensor.isOnHost() ? 1 : 2);
            }
        }
        Line line = lineOf(task.kind());
        long cost = line.backlogCost + task.loaded.cost() + movedBytes + Math.max(0, newBytes - residency.freeBytes());
        boolean isShort = newBytes >= shortOfBytes && nowNanos - shortUntilNanos < 0;
        return (double) cost * line.pace.nanosPerCost(nowNanos) + (isShort ? (double) SHORTAGE.toNanos() : 0);
    }

    void enqueue(Task task) {
        Line line = lineOf(task.kind());
        line.queue.add(task);
        line.backlogCost += task.loaded.cost();
        task.waitingAt = this;
        task.distinctTensors.forEach(tensor -> expected.merge(tensor, 1, Integer::sum));
    }

    void remove(Task task) {
        Line line = lineOf(task.kind());
        line.queue.remove(task);
        line.backlogCost -= task.loaded.cost();
        stopExpecting(task);
    }

    /** Whether a free lane of this kind has something to do. A leader that lacks memory is not overtaken, so it cannot starve. */
    boolean canStart(Lane.Kind kind) {
        Line line = lineOf(kind);
        if (line.queue.size() == 0) {
            return false;
        }
        Task leader = line.queue.leader();
        for (Launch launch : line.running) {
            if (launch.tasks().isEmpty() || launch.tasks().getFirst().failures > 0 || leader.failures > 0) {
                return false;
            }
        }
        return residency.canHold(leader);
    }

    /** Starts the next launch. {@link #canStart} must hold. */
    Launch start(Lane.Kind kind, long nowNanos) {
        Line line = lineOf(kind);
        Task leader = line.queue.leader();
        List<DeviceCopy> unsaved = residency.makeRoom(leader, spareBytes(leader));
        Launch launch;
        if (unsaved.isEmpty()) {
            launch = new Launch(this, kind, line.queue.take(), residency.claim(leader), nowNanos);
            launch.tasks().forEach(this::stopExpecting);
        } else {
            launch = new Launch(this, kind, List.of(), unsaved, nowNanos);
            leader.hasSaved = true;
        }
        if (isIdle()) {
            busySinceNanos = nowNanos;
        }
        if (line.running.isEmpty()) {
            line.markNanos = nowNanos;
        }
        line.running.add(launch);
        return launch;
    }

    void finish(Launch launch, boolean succeeded, long nowNanos) {
        Line line = lineOf(launch.kind());
        line.running.remove(launch);
        if (isIdle()) {
            busyNanos += nowNanos - busySinceNanos;
        }
        if (launch.tasks().isEmpty()) {
            residency.dropSaved(launch.copies());
            return;
        }
        Task leader = launch.tasks().getFirst();
        long cost = launch.tasks().size() * leader.loaded.cost();
        line.backlogCost -= cost;
        residency.release(leader, launch.copies());
        if (succeeded) {
            line.pace.observe(cost, nowNanos - line.markNanos, nowNanos);
            line.markNanos = nowNanos;
        } else {
            leader.outputs().forEach(residency::drop);
        }
    }

    void ranOutOfMemory(Task task, long nowNanos) {
        shortOfBytes = room.frameBytes(task.loaded);
        shortUntilNanos = nowNanos + SHORTAGE.toNanos();
    }

    Optional<Task> leaderOf(Lane.Kind kind) {
        FairQueue queue = lineOf(kind).queue;
        return queue.size() == 0 ? Optional.empty() : Optional.of(queue.leader());
    }

    /** Of all that is queued or running. */
    long backlogCost() {
        return small.backlogCost + large.backlogCost;
    }

    /** Those that are queued or running. */
    Stream<Task> tasks() {
        return Stream.of(small, large)
                .flatMap(line -> Stream.concat(
                        line.queue.stream(), line.running.stream().flatMap(launch -> launch.tasks().stream())));
    }

    Stream<Launch> launches() {
        return Stream.concat(small.running.stream(), large.running.stream());
    }

    DeviceLoad load(@Nullable String failure, long nowNanos) {
        return new DeviceLoad(
                device,
                small.queue.size() + (long) large.queue.size(),
                launches().mapToInt(launch -> launch.tasks().size()).sum(),
                small.running.size() + large.running.size(),
                busyNanos + (isIdle() ? 0 : nowNanos - busySinceNanos),
                residency.copyBytes(),
                residency.lookups.snapshot(),
                failure);
    }

    /** After a second failure every idle tensor goes. It asks once, since new tensors may keep coming. */
    private long spareBytes(Task task) {
        return task.failures == 0 || task.hasSaved ? 0 : room.capacityBytes() / (task.failures == 1 ? SPARE_SHARE : 1);
    }

    private void stopExpecting(Task task) {
        task.waitingAt = null;
        task.distinctTensors.forEach(
                tensor -> expected.computeIfPresent(tensor, (_, count) -> count == 1 ? null : count - 1));
    }

    private boolean isIdle() {
        return small.running.isEmpty() && large.running.isEmpty();
    }

    private Line lineOf(Lane.Kind kind) {
        return kind == Lane.Kind.SMALL ? small : large;
    }
}
