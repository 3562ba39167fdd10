package io.warpline.device;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Gets at the failure that a {@link CompletableFuture} wraps. */
public final class Futures {
    private Futures() {}

    public static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }

    /** Waits, and throws what the task threw. */
    public static <T extends @Nullable Object> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw unwrap(e) instanceof RuntimeException cause ? cause : e;
        }
    }
}
