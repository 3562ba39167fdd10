package io.warpline.http.transfer;

import io.netty.channel.SingleThreadEventLoop;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an event loop polling while a client sends one job after another. Otherwise it would sleep twice for each job, and on a
 * virtual machine waking a thread can take longer than a small job does. Use it on that loop.
 */
public final class Linger {
    /** A loop in Python sends its next job within this time of an answer. */
    static final Duration TIME = Duration.ofMillis(1);

    /** To a job that takes longer, waking adds little. */
    static final Duration JOB_TIME = Duration.ofMillis(10);

    /** With fewer, the core is better left to the job, the client and the JVM's compiler. */
    private static final int MIN_CORES = 4;

    public static final boolean HAS_SPARE_CORE = Runtime.getRuntime().availableProcessors() >= MIN_CORES;

    private static final ThreadLocal<@Nullable Linger> OF_THREAD = new ThreadLocal<>();

    private final SingleThreadEventLoop loop;
    private long untilNanos;
    private boolean isClientLooping;
    private boolean isPolling;

    Linger(SingleThreadEventLoop loop) {
        this.loop = loop;
        this.untilNanos = System.nanoTime();
    }

    /** That of the client's event loop. */
    public static Linger of(ClientConnection client) {
        Linger linger = OF_THREAD.get();
        if (linger == null) {
            linger = new Linger((SingleThreadEventLoop) client.eventLoop());
            OF_THREAD.set(linger);
        }
        return linger;
    }

    /** A job that comes long after the last one starts no polling, so a light load costs no CPU. */
    public void onJob(long nowNanos) {
        isClientLooping = nowNanos - untilNanos < 0;
        extend(nowNanos + JOB_TIME.toNanos());
    }

    public void onAnswer(long nowNanos) {
        extend(nowNanos + TIME.toNanos());
    }

    private void extend(long endNanos) {
        untilNanos = endNanos;
        if (!isPolling) {
            poll();
        }
    }

    /** A loop that has a task does not sleep. A task that queued itself at once would run again before the sockets were read. */
    private void poll() {
        isPolling = isClientLooping && System.nanoTime() - untilNanos < 0 && !loop.isShuttingDown();
        if (isPolling) {
            loop.executeAfterEventLoopIteration(() -> loop.execute(this::poll));
        }
    }
}
