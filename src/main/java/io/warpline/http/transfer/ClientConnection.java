package io.warpline.http.transfer;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.unix.DomainSocketChannel;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.ScheduledFuture;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import io.warpline.connection.Connection;
import io.warpline.connection.HttpLimits;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The client of one request: its connection, its event loop, and a watch on its progress. Use it on that event loop. */
public final class ClientConnection {
    final ChannelHandlerContext channel;
    final Duration transferTimeout;

    private final RoutingContext routing;
    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private @Nullable ScheduledFuture<?> watch;

    public ClientConnection(RoutingContext routing, HttpLimits limits) {
        this.routing = routing;
        this.request = routing.request();
        this.response = routing.response();
        this.channel = ((ConnectionBase) request.connection()).channelHandlerContext();
        this.transferTimeout = limits.transferTimeout();
    }

    public RoutingContext routing() {
        return routing;
    }

    public HttpServerRequest request() {
        return request;
    }

    public HttpServerResponse response() {
        return response;
    }

    EventExecutor eventLoop() {
        return channel.executor();
    }

    /** Does work elsewhere, then calls one of the two on the event loop. */
    public <T> void call(Executor executor, Callable<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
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

    public String path() {
        return Objects.requireNonNullElse(request.path(), "");
    }

    /** {@code what} names the request in the refusal. */
    public void requireNoQuery(String what) {
        String query = Objects.requireNonNullElse(request().query(), "");
        if (!query.isEmpty()) {
            throw Problem.invalid("%s takes no query, but this one has %s.", what, Problem.quote(query));
        }
    }

    public void putTag(String tag) {
        response().putHeader(HttpHeaders.ETAG, '"' + tag + '"');
    }

    /** Whether it has come over the Unix socket. */
    public boolean isLocal() {
        return channel.channel() instanceof DomainSocketChannel;
    }

    /** Keeps the connection open while it is idle, and runs {@code release} when it closes, or now if it has. */
    public void holdUntilClosed(Runnable release) {
        Connection.keepOpen(channel.channel());
        var _ = channel.channel().closeFuture().addListener(_ -> release.run());
    }

    public String tenant() {
        return RequestTenant.of(routing);
    }

    /** A request header, or empty. */
    public String header(CharSequence name) {
        return Objects.requireNonNullElse(request.getHeader(name), "");
    }

    /** The body's length, or -1 if it comes in chunks or not at all. */
    public long declaredLength() {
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
