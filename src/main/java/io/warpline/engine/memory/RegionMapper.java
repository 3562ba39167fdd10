package io.warpline.engine.memory;

import io.warpline.device.MemorySource;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jboss.logging.Logger;

/** Maps and pins clients' memory, and undoes that on a thread of its own, since unpinning waits for the device. */
final class RegionMapper implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(RegionMapper.class);

    private final MemorySource source;
    private final AtomicLong mappedBytes = new AtomicLong();

    /** One region is pinned at a time, so that jobs' own allocations get between them. */
    private final Lock pinning = new ReentrantLock(true);

    /** The limit on regions bounds its queue. What is freed after it has closed goes with the process. */
    private final ExecutorService unmapper = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().daemon().name("region-unmapper").factory(),
            new ThreadPoolExecutor.DiscardPolicy());

    RegionMapper(MemorySource source) {
        this.source = source;
    }

    /** It blocks. {@code onFreed} runs once the memory has gone, and not if this throws. */
    SharedRegion map(MemoryFile file, long sizeBytes, Runnable onFreed) {
        MemorySegment memory = file.map(sizeBytes);
        boolean isPinned = false;
        pinning.lock();
        try {
            isPinned = source.pin(memory);
        } finally {
            pinning.unlock();
            if (!isPinned) {
                MemoryFile.unmap(memory);
            }
        }
        if (!isPinned) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "The driver cannot pin %s now. Try again, or share less memory.",
                    ByteSizes.describe(sizeBytes));
        }
        mappedBytes.addAndGet(sizeBytes);
        return new SharedRegion(memory, () -> unmapper.execute(() -> unmap(memory, onFreed)));
    }

    long mappedBytes() {
        return mappedBytes.get();
    }

    @Override
    public void close() {
        unmapper.close();
    }

    private void unmap(MemorySegment memory, Runnable onFreed) {
        try {
            source.unpin(memory);
        } catch (RuntimeException e) {
            // The driver still knows the address, so nothing else may get it.
            LOG.error("A region could not be unpinned, and stays mapped", e);
            return;
        }
        MemoryFile.unmap(memory);
        onFreed.run();
        mappedBytes.addAndGet(-memory.byteSize());
    }
}
