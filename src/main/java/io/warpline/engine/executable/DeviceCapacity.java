package io.warpline.engine.executable;

import io.warpline.device.BlockPool;
import io.warpline.device.Device;
import io.warpline.device.DeviceMemory;
import java.util.List;

/**
 * How much one device can give its launches.
 *
 * @param smallBytes the most that a job on a small lane may need; the same on all devices
 */
public record DeviceCapacity(DeviceMemory memory, long smallBytes, int smallLanes) {
    static final long MAX_SMALL_BYTES = 2L << 20;

    /** Long tasks leave one part in this many to the others. */
    private static final int SHORT_SHARE = 4;

    public static List<DeviceCapacity> of(List<Device> devices, int smallLanes) {
        long smallBytes = devices.stream()
                .mapToLong(device -> device.memory().arenaBytes())
                .reduce(MAX_SMALL_BYTES, Math::min);
        return devices.stream()
                .map(device -> new DeviceCapacity(device.memory(), smallBytes, smallLanes))
                .toList();
    }

    public long capacityBytes() {
        return memory.capacityBytes();
    }

    /** For the stored tensors of small launches. */
    public long reserveBytes() {
        return smallLanes * smallBytes;
    }

    public long largeCapacityBytes() {
        return capacityBytes() - reserveBytes();
    }

    /** What a task may fill together with the long ones that are under way. */
    public long capacityFor(Executable executable) {
        return largeCapacityBytes() - (executable.isLong() ? largeCapacityBytes() / SHORT_SHARE : 0);
    }

    /** What a launch takes from the pool for its own buffers: nothing, if it can borrow its lane's arena for them. */
    public long frameBytes(Executable executable) {
        return !executable.isLong() && executable.footprintBytes() <= memory.arenaBytes()
                ? 0
                : BlockPool.blockSize(executable.footprintBytes());
    }

    long neededBytes(Executable executable) {
        return frameBytes(executable) + executable.externalBytes();
    }

    /** Whether it could run once all other large launches had ended. */
    public boolean couldHold(Executable executable) {
        return neededBytes(executable) <= largeCapacityBytes();
    }
}
