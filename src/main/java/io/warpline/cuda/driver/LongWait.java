package io.warpline.cuda.driver;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import jcuda.driver.CUstream;

/** Waits for a stream whose work may take long. It polls at first, and then sleeps. For one thread. */
public final class LongWait implements AutoCloseable {
    /** A thread that sleeps wakes up to half a millisecond late, which is much for a short wait. */
    private static final Duration POLLING = Duration.ofMillis(10);

    /** Polling takes one core at most, and none from a small machine. */
    private static final Semaphore POLLERS = new Semaphore(Runtime.getRuntime().availableProcessors() >= 4 ? 1 : 0);

    private final CUstream stream;

    /** It raises an interrupt even if nothing sleeps on it, which delays the driver's next calls. So it is marked only when needed. */
    private final Event alarm = new Event(true);

    public LongWait(CUstream stream) {
        this.stream = stream;
    }

    /** Returns once the stream is past {@code last}, after which it must have nothing. */
    public void await(Event last) {
        if (POLLERS.tryAcquire()) {
            try {
                long start = System.nanoTime();
                while (last.isPending() && System.nanoTime() - start < POLLING.toNanos()) {
                    Thread.onSpinWait();
                }
            } finally {
                POLLERS.release();
            }
        }
        if (last.isPending()) {
            alarm.mark(stream);
            alarm.await();
        }
        last.await();
    }

    @Override
    public void close() {
        alarm.close();
    }
}
