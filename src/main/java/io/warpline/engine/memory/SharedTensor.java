package io.warpline.engine.memory;

import io.warpline.device.BlockPool;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One immutable version of a stored tensor. Its name and each job that uses it hold it, and the last to let go frees it on
 * the host and on every device. So replacing or deleting it disturbs no accepted job.
 *
 * <p>A job's output begins on a device alone. It comes to the host only when it is read, evicted, or needed on another device.
 */
public final class SharedTensor implements AutoCloseable {
    /** The tensor's place on the host. */
    public interface Backing {
        /** The same native memory at every call. It may block to check it, and throws a {@link Problem} if it is damaged. */
        MemorySegment segment();

        /** It must not block. */
        void release();
    }

    private volatile TensorType type;
    private volatile Backing backing;
    private final Consumer<SharedTensor> onRelease;
    private final AtomicInteger holders = new AtomicInteger(1);

    /** The copy that has the only elements, until the host has them too. */
    private volatile @Nullable DeviceCopy original;

    /** The caller holds it. */
    public SharedTensor(TensorType type, Backing backing, Consumer<SharedTensor> onRelease) {
        this.type = type;
        this.backing = backing;
        this.onRelease = onRelease;
    }

    public TensorType type() {
        return type;
    }

    /** The elements, for a holder. It blocks while they come from a device, or are checked. */
    public synchronized MemorySegment data() {
        MemorySegment data = backing.segment();
        DeviceCopy copy = original;
        if (copy != null) {
            copy.readInto(data);
            original = null;
        }
        return data;
    }

    /**
     * Drops a job's padding, before anything else has seen the tensor, and takes over {@code smaller}. A copy that is on a device already
     * keeps its block until it is evicted.
     */
    public synchronized void shorten(TensorType prefix, Backing smaller) {
        Backing padded = backing;
        type = prefix;
        backing = smaller;
        try {
            if (isOnHost()) {
                smaller.segment().copyFrom(padded.segment().asSlice(0, prefix.sizeBytes()));
            }
        } finally {
            padded.release();
        }
    }

    /** Adds a holder, who must close it too, unless the last has let go. */
    public boolean tryRetain() {
        return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    @Override
    public void close() {
        int left = holders.decrementAndGet();
        if (left < 0) {
            throw new IllegalStateException("A stored tensor was closed too often");
        }
        if (left == 0) {
            onRelease.accept(this);
            backing.release();
        }
    }

    public boolean isOnHost() {
        return original == null;
    }

    void beginOn(DeviceCopy copy) {
        original = copy;
    }

    /** What it takes on a device. */
    public long blockBytes() {
        return BlockPool.blockSize(type.sizeBytes());
    }
}
