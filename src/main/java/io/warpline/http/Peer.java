package io.warpline.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.ScheduledFuture;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import io.warpline.connection.HttpLimits;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The client of one request: its connection, its event loop, and a watch on its pace. Use it on that event loop. */
final class Peer {
    final RoutingContext routing;
    final HttpServerRequest request;
    final HttpServerResponse response;
    final ChannelHandlerContext channel;
    final Duration transferTimeout;

    private @Nullable ScheduledFuture<?> watch;

    Peer(RoutingContext routing, HttpLimits limits) {
        this.routing = routing;
        this.request = routing.request();
        this.response = routing.response();
        this.channel = ((ConnectionBase) request.connection()).channelHandlerContext();
        this.transferTimeout = limits.transferTimeout();
    }

    EventExecutor eventLoop() {
        return channel.executor();
    }

    /** Does work elsewhere, then calls one of the two on the event loop. */
    <T> void call(Executor executor, Callable<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
        executor.execute(() -> {
            Runnable then;
            try {
                T result = work.call();
                then = () -> onResult.accept(result);
            } catch (Throwable e) {
                then = () -> onFailure.accept(e);
            }
            eventLoop().execute(then);
        });
    }

    String path() {
        return Objects.requireNonNullElse(request.path(), "");
    }

    String tenant() {
        return Gate.tenantOf(routing);
    }

    /** A request header, or empty. */
    String header(CharSequence name) {
        return Objects.requireNonNullElse(request.getHeader(name), "");
    }

    /** The body's length, or -1 if it comes in chunks or not at all. */
    long declaredLength() {
        String length = header(HttpHeaders.CONTENT_LENGTH);
        return length.isEmpty() || !header(HttpHeaders.TRANSFER_ENCODING).isEmpty() ? -1 : Long.parseLong(length);
    }

    boolean expectsContinue() {
        return header(HttpHeaders.EXPECT).equalsIgnoreCase("100-continue");
    }

    /** Calls {@code onStall} if the count of bytes grows too slowly. It replaces any earlier watch. */
    void watch(LongSupplier movedBytes, Runnable onStall) {
        stopWatching();
        long before = movedBytes.getAsLong();
        watch = eventLoop()
                .schedule(
                        () -> {
                            if (movedBytes.getAsLong() - before < HttpLimits.MIN_PROGRESS_BYTES) {
                                onStall.run();
                            } else {
                                watch(movedBytes, onStall);
                            }
                        },
                        transferTimeout.toNanos(),
                        TimeUnit.NANOSECONDS);
    }

    void stopWatching() {
        if (watch != null) {
            watch.cancel(false);
            watch = null;
        }
    }

    /** Closes at once. Vert.x's own close waits for pending writes, which a stalled reader never takes. */
    void hangUp() {
        var _ = channel.close();
    }
}
