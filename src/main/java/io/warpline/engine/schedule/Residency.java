package io.warpline.engine.schedule;

import com.github.benmanes.caffeine.cache.stats.ConcurrentStatsCounter;
import com.github.benmanes.caffeine.cache.stats.StatsCounter;
import io.warpline.device.Lane;
import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.memory.DeviceCopy;
import io.warpline.engine.memory.SharedTensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The books of one device's memory: the frames of running launches, and the stored tensors, of which the least recently used
 * leave first.
 *
 * <p>Large launches leave a reserve free and never claim it, so a small launch does not wait for a large one to end. This has
 * no lock, thread or clock.
 */
final class Residency {
    final StatsCounter lookups = new ConcurrentStatsCounter();

    private final DeviceCapacity capacity;
    private final Function<SharedTensor, DeviceCopy> newCopy;

    /** The most recently used is last. */
    private final LinkedHashMap<SharedTensor, DeviceCopy> copies = new LinkedHashMap<>();

    private long copyBytes;
    private long frameBytes;
    private long pinnedBytes;
    private long largePinnedBytes;

    Residency(DeviceCapacity capacity, Function<SharedTensor, DeviceCopy> newCopy) {
        this.capacity = capacity;
        this.newCopy = newCopy;
    }

    long copyBytes() {
        return copyBytes;
    }

    long freeBytes() {
        return capacity.capacityBytes() - copyBytes - frameBytes;
    }

    boolean has(SharedTensor tensor) {
        return copies.containsKey(tensor);
    }

    /** Whether evicting could make room for a launch now. */
    boolean canHold(Task task) {
        long frames = frameBytes + capacity.frameBytes(task.executable);
        return frames + pinnedBytes + bytesOf(task, copy -> copy.pins == 0) <= capacity.capacityBytes()
                && (task.kind() == Lane.Kind.SMALL
                        || frames + largePinnedBytes + bytesOf(task, copy -> copy.largePins == 0)
                                <= capacity.largeCapacityBytes());
    }

    /** Whether a small launch has room for the task without evicting. */
    boolean hasRoomFor(Task task) {
        return bytesOf(task, _ -> false) <= freeBytes();
    }

    /**
     * Evicts until the task, and if possible {@code spareBytes} more, will fit. A victim that the host lacks cannot go yet. Those
     * are returned, pinned and held, to be saved and then passed to {@link #dropSaved}.
     */
    List<DeviceCopy> makeRoom(Task task, long spareBytes) {
        boolean isSmall = task.kind() == Lane.Kind.SMALL;
        long lacking = capacity.frameBytes(task.executable)
                + bytesOf(task, _ -> false)
                + spareBytes
                + (isSmall ? 0 : capacity.reserveBytes())
                - freeBytes();
        if (lacking <= 0) {
            return List.of();
        }
        Stream<DeviceCopy> idle =
                copies.values().stream().filter(copy -> copy.pins == 0 && !task.distinctTensors.contains(copy.tensor));
        // A small launch should neither cost a large tensor its place, nor wait while one is saved.
        List<DeviceCopy> victims = (isSmall
                        ? idle.sorted(Comparator.comparing(copy -> copy.blockBytes > capacity.smallBytes()))
                        : idle)
                .toList();
        List<DeviceCopy> unsaved = new ArrayList<>();
        for (int next = 0; lacking > 0 && next < victims.size(); next++) {
            DeviceCopy victim = victims.get(next);
            lacking -= victim.blockBytes;
            if (!victim.tensor.isOnHost() && victim.tensor.tryRetain()) {
                pin(victim, Lane.Kind.SMALL, 1);
                unsaved.add(victim);
            } else {
                drop(victim.tensor);
            }
        }
        return unsaved;
    }

    void dropSaved(List<DeviceCopy> victims) {
        for (DeviceCopy victim : victims) {
            pin(victim, Lane.Kind.SMALL, -1);
            if (victim.pins == 0 && victim.tensor.isOnHost()) {
                drop(victim.tensor);
            }
        }
    }

    /** Books a launch for which there is room, and returns a copy for each of its tensors. */
    List<DeviceCopy> claim(Task leader) {
        frameBytes += capacity.frameBytes(leader.executable);
        List<DeviceCopy> claimed = new ArrayList<>(leader.tensors.size());
        for (SharedTensor tensor : leader.tensors) {
            DeviceCopy copy = copies.get(tensor);
            if (copy == null) {
                copy = newCopy.apply(tensor);
                copyBytes += copy.blockBytes;
                lookups.recordMisses(leader.outputs.contains(tensor) ? 0 : 1);
            } else {
                lookups.recordHits(1);
            }
            copies.putLast(tensor, copy);
            pin(copy, leader.kind(), 1);
            claimed.add(copy);
        }
        return claimed;
    }

    void release(Task leader, List<DeviceCopy> claimed) {
        frameBytes -= capacity.frameBytes(leader.executable);
        claimed.forEach(copy -> pin(copy, leader.kind(), -1));
    }

    /** Frees the tensor's copy, if there is one. No launch may be using it. */
    void drop(SharedTensor tensor) {
        DeviceCopy copy = copies.remove(tensor);
        if (copy != null) {
            copyBytes -= copy.blockBytes;
            copy.free();
        }
    }

    /** Of the task's tensors that have no copy, or one that {@code counts}. */
    private long bytesOf(Task task, Predicate<DeviceCopy> counts) {
        long total = 0;
        for (SharedTensor tensor : task.distinctTensors) {
            DeviceCopy copy = copies.get(tensor);
            total += copy == null ? tensor.blockBytes() : counts.test(copy) ? copy.blockBytes : 0;
        }
        return total;
    }

    private void pin(DeviceCopy copy, Lane.Kind kind, int change) {
        pinnedBytes += (Integer.signum(copy.pins + change) - Integer.signum(copy.pins)) * copy.blockBytes;
        copy.pins += change;
        if (kind == Lane.Kind.LARGE) {
            largePinnedBytes +=
                    (Integer.signum(copy.largePins + change) - Integer.signum(copy.largePins)) * copy.blockBytes;
            copy.largePins += change;
        }
    }
}
