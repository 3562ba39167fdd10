package io.warpline.engine.schedule;

import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.memory.SharedTensor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The policy that bounds what long tasks hold of one device. They keep their memory between their pieces, for minutes perhaps. So a
 * task that must wait for one of them is set aside here, where it holds up no queue.
 *
 * <ul>
 *   <li>Long tasks leave a share of the memory to short ones, unless one of them needs it all.
 *   <li>A tenant starts only as many of about the same length as there are lanes, so they end one after another and not all at the end.
 *       A much shorter or a more urgent one starts beside them.
 *   <li>Pieces that cannot be cut short leave one lane free.
 * </ul>
 */
final class LongTasks {
    /** A task is much shorter than one that takes this many times as long. */
    private static final int MUCH_SHORTER = 4;

    private enum Wait {
        NONE,
        MEMORY,
        TURN
    }

    private final DeviceCapacity capacity;
    private final int lanes;

    /** From the start of their first piece to the end of their last. */
    private final List<Task> started = new ArrayList<>();

    private final Map<Task, Wait> aside = new LinkedHashMap<>();
    private final Set<Task> inLongPieces = new HashSet<>();

    LongTasks(DeviceCapacity capacity, int lanes) {
        this.capacity = capacity;
        this.lanes = lanes;
    }

    /** While none is, no task is aside. */
    boolean areUnderWay() {
        return !started.isEmpty();
    }

    /** Takes the task that would lead the next large launch, if it must wait. Returns whether it has. */
    boolean setAside(Task task) {
        Wait wait = waitOf(task);
        if (wait != Wait.NONE) {
            aside.put(task, wait);
        }
        return wait != Wait.NONE;
    }

    /** Returns whether the task was set aside. */
    boolean remove(Task task) {
        return aside.remove(task) != null;
    }

    /** Hands back all that were set aside, to be queued and looked at again. */
    List<Task> reconsider() {
        List<Task> tasks = List.copyOf(aside.keySet());
        aside.clear();
        return tasks;
    }

    void beginPiece(Task task, LongRun run) {
        if (!run.isResuming()) {
            started.add(task);
        }
        if (run.holdsLaneForLong()) {
            inLongPieces.add(task);
        }
    }

    /** Returns whether others may have been waiting for this piece. */
    boolean endPiece(Task task) {
        return inLongPieces.remove(task);
    }

    void end(Task task) {
        started.remove(task);
        inLongPieces.remove(task);
    }

    Stream<Task> aside() {
        return aside.keySet().stream();
    }

    int asideCount() {
        return aside.size();
    }

    /** Those that have started, and wait for their next turn. */
    Stream<Task> paused() {
        return started.stream().filter(task -> task.waitingAt != null);
    }

    private Wait waitOf(Task task) {
        LongRun run = task.longRun;
        if (!task.isResuming() && (task.isLastAttempt() || bytesWith(task) > capacity.capacityFor(task.executable))) {
            return Wait.MEMORY;
        }
        boolean mustWait = run != null
                && ((run.holdsLaneForLong() && inLongPieces.size() >= Math.max(1, lanes - 1))
                        || (!run.isResuming() && (similarTo(task) >= lanes || wouldStarveAnother(task))));
        return mustWait ? Wait.TURN : Wait.NONE;
    }

    /** What the started tasks and this one would hold together. */
    private long bytesWith(Task task) {
        Set<SharedTensor> tensors = new HashSet<>(task.distinctTensors);
        long total = capacity.frameBytes(task.executable);
        for (Task other : started) {
            tensors.addAll(other.distinctTensors);
            total += capacity.frameBytes(other.executable);
        }
        return total + tensors.stream().mapToLong(SharedTensor::blockBytes).sum();
    }

    private long similarTo(Task task) {
        return startedOf(task.job.tenant)
                .filter(other -> other.job.options.priority() >= task.job.options.priority()
                        && other.executable.nanos() <= MUCH_SHORTER * task.executable.nanos())
                .count();
    }

    /** A task that waits for memory gets it only if no others start meanwhile, but for those that end well before it could begin. */
    private boolean wouldStarveAnother(Task task) {
        double waitNanos = started.stream().mapToDouble(Task::nanosLeft).max().orElse(0);
        return MUCH_SHORTER * task.executable.nanos() > waitNanos
                && aside.entrySet().stream()
                        .anyMatch(entry -> entry.getValue() == Wait.MEMORY && comesBefore(entry.getKey(), task));
    }

    private boolean comesBefore(Task waiting, Task task) {
        return waiting.job.tenant.equals(task.job.tenant)
                || startedOf(waiting.job.tenant).findAny().isEmpty();
    }

    private Stream<Task> startedOf(String tenant) {
        return started.stream().filter(task -> task.job.tenant.equals(tenant));
    }
}
