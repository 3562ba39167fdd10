package io.warpline.engine.memory;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Block;
import io.warpline.device.Device;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A stored tensor's place on one device. The scheduler books it, and the first lane that needs it allocates and fills it. */
public final class DeviceCopy {
    public final SharedTensor tensor;

    /** What is booked for it. The tensor may be shortened later. */
    public final long blockBytes;

    /** How many launches use it, and how many of those are large. They belong to the scheduler. */
    public int pins;

    public int largePins;

    private final Device device;
    private final TransferListener listener;
    private volatile @Nullable Block block;

    public DeviceCopy(SharedTensor tensor, Device device, TransferListener listener) {
        this.tensor = tensor;
        this.blockBytes = tensor.blockBytes();
        this.device = device;
        this.listener = listener;
    }

    /** For a launch that reads it. It blocks while the elements are uploaded, by this lane or another. */
    public synchronized long filledAddress() {
        Block filled = block;
        if (filled == null) {
            MemorySegment data = tensor.data();
            filled = device.memory().take(data.byteSize());
            try {
                device.write(data, filled.address());
            } catch (RuntimeException e) {
                filled.close();
                throw e;
            }
            listener.transferred(device.info(), data.byteSize(), 0);
            block = filled;
        }
        return filled.address();
    }

    /** For the launch that makes the tensor. */
    public long outputAddress() {
        Block empty = device.memory().take(tensor.type().sizeBytes());
        block = empty;
        tensor.beginOn(this);
        return empty.address();
    }

    void readInto(MemorySegment target) {
        device.read(requireNonNull(block).address(), target);
        listener.transferred(device.info(), 0, target.byteSize());
    }

    /** Nothing may be using it. It never blocks. */
    public void free() {
        Block held = block;
        if (held != null) {
            held.close();
        }
    }
}
