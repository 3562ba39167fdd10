package io.warpline.connection;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.net.impl.VertxHandler;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Lets a connection's requests through one at a time: the next begins when the last has been answered, and the socket has taken
 * nearly all of that answer. Vert.x would queue any number of pipelined requests, and answer them whether the client reads or not.
 *
 * <p>While a request waits here, the socket is not read and the decoder stops too. So the rest of the last read stays as bytes.
 */
final class RequestQueue extends ChannelDuplexHandler {
    private final ChannelHandlerContext decoderContext;
    private final ByteToMessageDecoder decoder;
    private final Queue<Object> held = new ArrayDeque<>(0);
    private boolean isAnswering;

    /** Requests wait here or in the decoder. */
    private boolean isBehind;

    RequestQueue(ChannelHandlerContext decoderContext) {
        this.decoderContext = decoderContext;
        this.decoder = (ByteToMessageDecoder) decoderContext.handler();
    }

    /** Such as 100 Continue, which the real answer follows. */
    static boolean isInterim(Object message) {
        return message instanceof HttpResponse response
                && response.status().codeClass() == HttpStatusClass.INFORMATIONAL;
    }

    /** Vert.x is told too. If it still believed the socket paused, it would never pause it again. */
    static void resumeReading(Channel channel) {
        VertxHandler<?> vertx = channel.pipeline().get(VertxHandler.class);
        if (vertx != null) {
            vertx.getConnection().doResume();
        }
        channel.config().setAutoRead(true);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (held.isEmpty() && mayPass(context, message)) {
            pass(context, message);
            return;
        }
        held.add(message);
        isBehind = true;
        decoder.setSingleDecode(true);
        context.channel().config().setAutoRead(false);
    }

    /** Whoever else turns reading on is overruled. */
    @Override
    public void read(ChannelHandlerContext context) {
        if (isBehind) {
            context.channel().config().setAutoRead(false);
        } else {
            context.read();
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (message instanceof LastHttpContent && !isInterim(message)) {
            isAnswering = false;
            catchUpLater(context);
        }
        var _ = context.write(message, promise);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        catchUpLater(context);
        context.fireChannelWritabilityChanged();
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        held.forEach(ReferenceCountUtil::release);
        held.clear();
    }

    private boolean mayPass(ChannelHandlerContext context, Object message) {
        return !(message instanceof HttpRequest)
                || (!isAnswering && context.channel().isWritable());
    }

    private void pass(ChannelHandlerContext context, Object message) {
        isAnswering |= message instanceof HttpRequest;
        context.fireChannelRead(message);
    }

    /** Later, since Vert.x is still in the middle of the answer. */
    private void catchUpLater(ChannelHandlerContext context) {
        if (isBehind) {
            context.executor().execute(() -> catchUp(context));
        }
    }

    private void catchUp(ChannelHandlerContext context) {
        if (held.isEmpty() || !mayPass(context, held.element())) {
            return;
        }
        while (!held.isEmpty() && mayPass(context, held.element())) {
            pass(context, held.remove());
        }
        if (held.isEmpty() && context.channel().isActive()) {
            decodeRest(context);
        }
        // Vert.x flushes only then.
        context.fireChannelReadComplete();
        if (held.isEmpty()) {
            isBehind = false;
            resumeReading(context.channel());
        }
    }

    private void decodeRest(ChannelHandlerContext context) {
        decoder.setSingleDecode(false);
        try {
            decoder.channelRead(decoderContext, Unpooled.EMPTY_BUFFER);
        } catch (Exception e) {
            context.fireExceptionCaught(e);
        }
    }
}
