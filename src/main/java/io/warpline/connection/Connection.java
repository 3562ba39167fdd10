package io.warpline.connection;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.vertx.core.net.impl.VertxHandler;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Watches one connection, whatever routes it asks for, and closes it if its client keeps it waiting too long.
 *
 * <p>Once a request's answer has begun, the rest of its body is read and dropped here. Many clients send all of it before they read,
 * and would otherwise hang, or see a reset connection in place of the answer.
 */
public final class Connection extends ChannelDuplexHandler {
    static final long NOT_WAITING = Long.MIN_VALUE;

    private static final long MAX_DROPPED_BYTES = 16L << 30;

    /** Besides the bytes that make it unwritable, a connection may hold its low water mark and one read. */
    private static final long OTHER_HELD_BYTES = 96 << 10;

    private final Channel channel;
    private final HttpLimits limits;
    private final Connections all;

    private volatile long waitingSinceNanos = NOT_WAITING;
    private @Nullable Future<?> nextCheck;
    private boolean hasHadRequest;

    /** The request whose body has not ended. */
    private @Nullable HttpRequest receiving;

    private boolean isDropping;
    private long droppedBytes;
    private boolean isDownload;
    private boolean hasUnread;
    private volatile boolean mayIdle;

    Connection(Channel channel, HttpLimits limits, Connections all) {
        this.channel = channel;
        this.limits = limits;
        this.all = all;
    }

    /** Says that the present answer lies in a job's memory, and that its sender watches the pace. */
    public static void markDownload(Channel channel) {
        Connection connection = channel.pipeline().get(Connection.class);
        if (connection != null) {
            connection.isDownload = true;
        }
    }

    /** Says that the connection owns something that its client still needs, so it stays open however long it is idle. */
    public static void keepOpen(Channel channel) {
        Connection connection = channel.pipeline().get(Connection.class);
        if (connection != null) {
            connection.mayIdle = true;
        }
    }

    /** Call it before the channel is registered. Vert.x's own initializer then runs first. */
    void install() {
        channel.pipeline().addLast(new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel registered) {
                startWaiting();
                checkPatience();
                var _ = channel.closeFuture().addListener(_ -> stopChecking());
                if (!tryJoinPipeline()) {
                    channel.pipeline().addLast(new AfterHandshake());
                }
            }
        });
    }

    /** Since when the next move has been the client's, or {@link #NOT_WAITING} if it should not make room for others. For any thread. */
    long waitingSinceNanos() {
        return mayIdle ? NOT_WAITING : waitingSinceNanos;
    }

    /** Closes it, unless a request has come meanwhile. For any thread. */
    void evict() {
        channel.eventLoop().execute(() -> {
            if (waitingSinceNanos != NOT_WAITING) {
                hangUp();
            }
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpRequest request) {
            receiving = request;
            hasHadRequest = true;
            isDownload = false;
            waitingSinceNanos = NOT_WAITING;
        } else if (isDropping && message instanceof HttpContent chunk) {
            drop(context, chunk);
            return;
        } else if (message instanceof LastHttpContent) {
            receiving = null;
        }
        context.fireChannelRead(message);
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (!RequestQueue.isInterim(message)) {
            if (receiving != null && message instanceof HttpResponse response) {
                startDropping(receiving, response);
            }
            if (!isDownload || message instanceof LastHttpContent) {
                startWaiting();
            }
            // Vert.x stops reading for a body that no route takes.
            if (!channel.config().isAutoRead()) {
                RequestQueue.resumeReading(channel);
            }
        }
        var _ = context.write(message, promise);
    }

    @Override
    public void flush(ChannelHandlerContext context) {
        context.flush();
        if (!isDownload && !channel.isWritable() && channel.isActive()) {
            hasUnread = true;
            all.countUnread(this, channel.bytesBeforeWritable() + OTHER_HELD_BYTES);
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (hasUnread && channel.isWritable()) {
            hasUnread = false;
            all.forgetUnread(this);
        }
        context.fireChannelWritabilityChanged();
    }

    /** On the management port, an upgrade to HTTP/2 removes this handler. The timeout still holds. */
    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        startWaiting();
    }

    private boolean tryJoinPipeline() {
        ChannelPipeline pipeline = channel.pipeline();
        ChannelHandlerContext encoder = pipeline.context(HttpResponseEncoder.class);
        if (encoder != null) {
            pipeline.addAfter(encoder.name(), null, this);
            pipeline.addAfter(encoder.name(), null, new RequestQueue(pipeline.context(HttpRequestDecoder.class)));
        }
        return encoder != null;
    }

    private void startDropping(HttpRequest request, HttpResponse response) {
        isDropping = true;
        droppedBytes = 0;
        if (HttpUtil.is100ContinueExpected(request)) {
            // The body may never come, and then the next request would be read in its place.
            response.headers().set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        }
    }

    private void drop(ChannelHandlerContext context, HttpContent chunk) {
        long steps = droppedBytes / HttpLimits.MIN_PROGRESS_BYTES;
        droppedBytes += chunk.content().readableBytes();
        boolean isBroken = chunk.decoderResult().isFailure();
        chunk.release();
        if (isBroken || droppedBytes > MAX_DROPPED_BYTES) {
            context.flush();
            hangUp();
        } else if (chunk instanceof LastHttpContent) {
            isDropping = false;
            receiving = null;
            context.fireChannelRead(LastHttpContent.EMPTY_LAST_CONTENT);
        } else if (droppedBytes / HttpLimits.MIN_PROGRESS_BYTES > steps && waitingSinceNanos != NOT_WAITING) {
            startWaiting();
        }
    }

    private void startWaiting() {
        waitingSinceNanos = System.nanoTime();
    }

    /** It comes round by itself, so that a request sets no timer. */
    private void checkPatience() {
        boolean isIdle = hasHadRequest && !isDropping && channel.isWritable();
        Duration patience = isIdle ? limits.idleTimeout() : limits.transferTimeout();
        long since = isIdle && mayIdle ? NOT_WAITING : waitingSinceNanos;
        long leftNanos = since == NOT_WAITING ? Long.MAX_VALUE : since + patience.toNanos() - System.nanoTime();
        if (leftNanos <= 0) {
            hangUp();
            return;
        }
        long shortestNanos = Math.min(
                limits.idleTimeout().toNanos(), limits.transferTimeout().toNanos());
        nextCheck = channel.eventLoop()
                .schedule(this::checkPatience, Math.min(leftNanos, shortestNanos), TimeUnit.NANOSECONDS);
    }

    private void stopChecking() {
        if (nextCheck != null) {
            nextCheck.cancel(false);
        }
    }

    /** Goes round Vert.x, whose own close waits for pending writes. */
    private void hangUp() {
        ChannelHandlerContext vertx = channel.pipeline().context(VertxHandler.class);
        var _ = vertx == null ? channel.close() : vertx.close();
    }

    /** With TLS, and on the management port, Vert.x adds its HTTP handlers only just before the first bytes come by here. */
    private final class AfterHandshake extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            if (tryJoinPipeline()) {
                context.pipeline().remove(this);
            } else {
                // It is HTTP/2, which Quarkus cannot turn off on the management port. Any bytes then count as a
                // request.
                hasHadRequest = true;
                startWaiting();
            }
            context.fireChannelRead(bytes);
        }
    }
}
