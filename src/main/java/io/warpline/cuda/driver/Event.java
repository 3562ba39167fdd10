package io.warpline.cuda.driver;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A point in a stream's work, which the host can wait for and time. */
public final class Event implements AutoCloseable {
    /** A thread that sleeps wakes up to half a millisecond late, which is much for a short wait. */
    private static final Duration POLLING = Duration.ofMillis(10);

    /** Polling takes one core at most, and none from a small machine. */
    private static final Semaphore POLLERS = new Semaphore(Runtime.getRuntime().availableProcessors() >= 4 ? 1 : 0);

    private final CUevent handle = new CUevent();
    private final boolean sleeps;

    /** A wait for it spins, which burns a core. If it {@code sleeps}, it does so at most at first. */
    public Event(boolean sleeps) {
        this.sleeps = sleeps;
        Driver.check(JCudaDriver.cuEventCreate(handle, sleeps ? CUevent_flags.CU_EVENT_BLOCKING_SYNC : 0));
    }

    /** Puts it after all that the stream has so far. */
    public void mark(CUstream stream) {
        Driver.check(JCudaDriver.cuEventRecord(handle, stream));
    }

    public void await() {
        if (sleeps && POLLERS.tryAcquire()) {
            try {
                poll();
            } finally {
                POLLERS.release();
            }
        }
        Driver.check(JCudaDriver.cuEventSynchronize(handle));
    }

    public long address() {
        return Driver.addressOf(handle);
    }

    @Override
    public void close() {
        Driver.check(JCudaDriver.cuEventDestroy(handle));
    }

    private void poll() {
        long start = System.nanoTime();
        while (JCudaDriver.cuEventQuery(handle) == CUresult.CUDA_ERROR_NOT_READY
                && System.nanoTime() - start < POLLING.toNanos()) {
            Thread.onSpinWait();
        }
    }
}
