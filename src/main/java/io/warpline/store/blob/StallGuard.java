package io.warpline.store.blob;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Ends a call that makes no progress. A socket's timeout covers only reading, so an upload to a hung server would never end. */
final class StallGuard {
    private final Duration limit;
    private volatile long progressNanos = System.nanoTime();

    StallGuard(Duration limit) {
        this.limit = limit;
    }

    /** Each read from the returned stream counts as progress. */
    InputStream watch(InputStream source) {
        return new ProxyInputStream(source) {
            @Override
            protected void afterRead(int count) {
                progressNanos = System.nanoTime();
            }
        };
    }

    /** When it returns or throws, the work has ended, and so reads none of the caller's memory. */
    <T> T call(Supplier<T> work) throws IOException {
        FutureTask<T> task = new FutureTask<>(work::get);
        // Interrupting a virtual thread closes the socket that it waits on.
        try (ExecutorService thread = Executors.newVirtualThreadPerTaskExecutor()) {
            thread.execute(task);
            try {
                return await(task);
            } finally {
                task.cancel(true);
            }
        }
    }

    private <T> T await(Future<T> task) throws IOException {
        while (true) {
            try {
                return task.get(limit.toNanos() - (System.nanoTime() - progressNanos), TimeUnit.NANOSECONDS);
            } catch (TimeoutException e) {
                if (System.nanoTime() - progressNanos >= limit.toNanos()) {
                    throw new IOException("A request made no progress for " + limit.toSeconds() + " seconds.");
                }
            } catch (ExecutionException e) {
                return ExceptionUtils.rethrow(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException(e);
            }
        }
    }
}
