package io.warpline.engine.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.ByteSizes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One job's place in the service, and all its host memory. The request holds it, and so does the engine while the job
 * is queued or running; whichever lets go last frees everything. That is why a client can vanish in mid-launch.
 */
public final class Reservation implements Allocator, AutoCloseable {
    private final HostShare memory;

    @GuardedBy("this")
    private final List<HostBuffer> buffers = new ArrayList<>(4);

    /** They let go of what it holds with other jobs: stored tensors, regions and objects on the heap. */
    @GuardedBy("this")
    private final List<Runnable> releases = new ArrayList<>();

    @GuardedBy("this")
    private long smallBytes;

    @GuardedBy("this")
    private long largeBytes;

    @GuardedBy("this")
    private int holders = 1;

    Reservation(HostShare memory) {
        this.memory = memory;
    }

    /**
     * Reserves a buffer, without allocating it yet. It never blocks.
     *
     * @throws Problem if the service is full, or could never hold this job
     */
    public synchronized HostBuffer reserve(long sizeBytes) {
        requireOpen();
        HostBuffer buffer = new HostBuffer(memory, sizeBytes);
        long needed = buffer.costBytes + (buffer.isSmall() ? smallBytes : largeBytes);
        if (needed > buffer.budget.limit()) {
            throw Problem.tooLarge(
                    "The job needs %s of host memory, and one job can have %s. Send a smaller batch, or raise %s.",
                    ByteSizes.describe(needed), ByteSizes.describe(buffer.budget.limit()), memory.setting());
        }
        if (!buffer.budget.tryTake(buffer.costBytes)) {
            throw memory.overloaded(buffer.costBytes);
        }
        buffers.add(buffer);
        count(buffer, 1);
        return buffer;
    }

    @Override
    public MemorySegment allocate(long sizeBytes) {
        return reserve(sizeBytes).segment();
    }

    /**
     * Reserves room for a stored output, in case it has to leave its device. The caller owns it.
     *
     * @throws Problem if there is none
     */
    public SharedTensor.Backing reserveScratch(long sizeBytes) {
        return memory.reserveScratch(sizeBytes);
    }

    /**
     * Counts an object that the job keeps alive on the Java heap, and may share with other jobs.
     *
     * @throws Problem if there is no room for it now
     */
    public synchronized void holdOnHeap(Object object, long sizeBytes) {
        requireOpen();
        if (!memory.heap.isNegligible(sizeBytes)) {
            onClose(memory.heap.hold(object, sizeBytes)::release);
        }
    }

    /** Frees one buffer early. Nothing may use its memory afterwards. */
    public synchronized void free(HostBuffer buffer) {
        if (buffers.remove(buffer)) {
            count(buffer, -1);
            buffer.free();
        }
    }

    /** Frees every large buffer but these. The small ones are left to the thread that made them, whose cache has them. */
    public synchronized void freeLargeExcept(List<HostBuffer> kept) {
        if (largeBytes == 0) {
            return;
        }
        Set<HostBuffer> spared = new HashSet<>(kept);
        Predicate<HostBuffer> goes = buffer -> !buffer.isSmall() && !spared.contains(buffer);
        List<HostBuffer> freed = buffers.stream().filter(goes).toList();
        buffers.removeIf(goes);
        for (HostBuffer buffer : freed) {
            count(buffer, -1);
            buffer.free();
        }
    }

    /** Takes over the caller's hold on a stored tensor, and returns the tensor. */
    public SharedTensor attach(SharedTensor tensor) {
        onClose(tensor::close);
        return tensor;
    }

    synchronized void onClose(Runnable release) {
        releases.add(release);
    }

    /** Adds a holder, who must close the reservation too. */
    public synchronized void retain() {
        holders++;
    }

    @Override
    public synchronized void close() {
        if (holders == 0) {
            throw new IllegalStateException("A reservation was closed too often");
        }
        if (--holders == 0) {
            buffers.forEach(HostBuffer::free);
            buffers.clear();
            releases.forEach(Runnable::run);
            releases.clear();
            memory.jobs.giveBack(1);
        }
    }

    @GuardedBy("this")
    private void requireOpen() {
        if (holders == 0) {
            throw new IllegalStateException("The reservation has ended");
        }
    }

    @GuardedBy("this")
    private void count(HostBuffer buffer, int sign) {
        if (buffer.isSmall()) {
            smallBytes += sign * buffer.costBytes;
        } else {
            largeBytes += sign * buffer.costBytes;
        }
    }
}
