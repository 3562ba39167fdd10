package io.warpline.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Takes the chunks of one body from Netty before Vert.x sees them, because Vert.x copies each to the heap.
 *
 * <p>Vert.x may be holding earlier chunks, and nothing must overtake them. So the tap passes chunks on until it sees one
 * reach the sink within that call, which shows that none is held. The last chunk always goes to Vert.x, to end the request.
 *
 * <p>When the sender is ahead, the tap also reads the socket itself, straight into the sink's memory. Those bytes still
 * pass through the HTTP decoder, as a view, so that it keeps count.
 */
final class BodyTap extends ChannelInboundHandlerAdapter {
    /** Bounds how long one body keeps the event loop from its other connections. */
    private static final long MAX_BYTES_IN_A_TURN = 4 << 20;

    interface Sink {
        long receivedBytes();

        /** Copies the bytes, or returns false to have them come through Vert.x. */
        boolean tryAppend(MemorySegment bytes);

        /** Where the rest of the body goes. It is empty unless the bytes on the wire are exactly the body's. */
        MemorySegment rest();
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

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (caughtUp && context.channel() instanceof UnixChannel socket && pipeline.get(SslHandler.class) == null) {
            try {
                readAhead(socket);
            } catch (IOException connectionLost) {
                var _ = context.close();
            }
        }
        context.fireChannelReadComplete();
    }

    /** Leaves the last byte to Netty, so that no view of the sink's memory reaches Vert.x. */
    private void readAhead(UnixChannel socket) throws IOException {
        MemorySegment rest = sink.rest();
        ByteBuffer target = rest.asSlice(0, Math.clamp(rest.byteSize() - 1, 0, MAX_BYTES_IN_A_TURN))
                .asByteBuffer();
        while (target.hasRemaining()) {
            int count = socket.fd().read(target, target.position(), target.limit());
            if (count <= 0) {
                break;
            }
            target.position(target.position() + count);
        }
        if (target.flip().hasRemaining()) {
            pipeline.fireChannelRead(Unpooled.wrappedBuffer(target));
        }
    }

    void remove() {
        if (pipeline.context(this) != null) {
            pipeline.remove(this);
        }
    }
}
