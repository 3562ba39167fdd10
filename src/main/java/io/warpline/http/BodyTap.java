package io.warpline.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import java.lang.foreign.MemorySegment;

/**
 * Takes the chunks of one body from Netty before Vert.x sees them, because Vert.x copies each to the heap.
 *
 * <p>Vert.x may be holding earlier chunks, and nothing must overtake them. So the tap passes chunks on until it sees one
 * reach the sink within that call, which shows that none is held. The last chunk always goes to Vert.x, to end the request.
 */
final class BodyTap extends ChannelInboundHandlerAdapter {
    interface Sink {
        long receivedBytes();

        /** Copies the bytes, or returns false to have them come through Vert.x. */
        boolean tryAppend(MemorySegment bytes);
    }

    private final ChannelPipeline pipeline;
    private final Sink sink;
    private boolean caughtUp;

    /** Installs the tap in front of Vert.x's handler. */
    BodyTap(ChannelHandlerContext vertx, Sink sink) {
        this.pipeline = vertx.pipeline();
        this.sink = sink;
        pipeline.addBefore(vertx.name(), null, this);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (!(message instanceof HttpContent chunk) || message instanceof LastHttpContent) {
            remove();
            context.fireChannelRead(message);
        } else if (caughtUp
                && sink.tryAppend(MemorySegment.ofBuffer(chunk.content().nioBuffer()))) {
            chunk.release();
        } else {
            long sizeBytes = chunk.content().readableBytes();
            long before = sink.receivedBytes();
            context.fireChannelRead(message);
            caughtUp = sizeBytes > 0 && sink.receivedBytes() - before == sizeBytes;
        }
    }

    void remove() {
        if (pipeline.context(this) != null) {
            pipeline.remove(this);
        }
    }
}
