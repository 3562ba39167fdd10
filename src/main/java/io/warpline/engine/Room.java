package io.warpline.engine;

import io.warpline.device.BlockPool;
import io.warpline.device.Device;
import io.warpline.device.DeviceMemory;
import java.util.List;

/**
 * How much one device can give its launches.
 *
 * @param smallBytes the most that a job on a small lane may need; the same on all devices
 */
record Room(DeviceMemory memory, long smallBytes, int smallLanes) {
    static final long MAX_SMALL_BYTES = 2L << 20;

    /** Long tasks leave one part in this many to the others. */
    private static final int SHORT_SHARE = 4;

    static List<Room> of(List<Device> devices, Engine.Lanes lanes) {
        long smallBytes = devices.stream()
                .mapToLong(device -> device.memory().arenaBytes())
                .reduce(MAX_SMALL_BYTES, Math::min);
        return devices.stream()
                .map(device -> new Room(device.memory(), smallBytes, lanes.small()))
                .toList();
    }

    long capacityBytes() {
        return memory.capacityBytes();
    }

    /** For the stored tensors of small launches. */
    long reserveBytes() {
        return smallLanes * smallBytes;
    }

    long largeCapacityBytes() {
        return capacityBytes() - reserveBytes();
    }

    /** What a task may fill together with the long ones that are under way. */
    long capacityFor(Loaded loaded) {
        return largeCapacityBytes() - (loaded.isLong() ? largeCapacityBytes() / SHORT_SHARE : 0);
    }

    /** What a launch takes from the pool for its own values: nothing, if it can borrow its lane's arena for them. */
    long frameBytes(Loaded loaded) {
        return !loaded.isLong() && loaded.footprintBytes() <= memory.arenaBytes()
                ? 0
                : BlockPool.blockSize(loaded.footprintBytes());
    }

    long neededBytes(Loaded loaded) {
        return frameBytes(loaded) + loaded.externalBytes();
    }

    /** Whether it could run once all other large launches had ended. */
    boolean couldHold(Loaded loaded) {
        return neededBytes(loaded) <= largeCapacityBytes();
    }
}
