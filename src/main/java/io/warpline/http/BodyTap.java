package io.warpline.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/**
 * Takes the chunks of one body from Netty before Vert.x sees them, because Vert.x copies each to the heap.
 *
 * <p>Vert.x may be holding earlier chunks, and nothing must overtake them. So the tap passes chunks on until it sees one
 * reach the sink within that call, which shows that none is held. The last chunk always goes to Vert.x, to end the request.
 *
 * <p>When the sender is ahead, the tap also reads the socket itself, straight into the sink's memory. Those bytes still
 * pass through the HTTP decoder, as a view, so that it keeps count.
 *
 * <p>Left to itself, Netty reads a busy socket for 64 turns before it looks at the loop's others. So after each turn the tap
 * stops reading, and goes on in a scheduled task, which runs only once the loop has polled.
 */
final class BodyTap extends ChannelInboundHandlerAdapter {
    /** Bounds how long one body keeps the event loop from its other connections. */
    private static final long MAX_BYTES_IN_A_TURN = 256 << 10;

    /** The same for Netty's own reads, of up to 64 KiB each. */
    private static final int MAX_READS_IN_A_TURN = 2;

    interface Sink {
        long receivedBytes();

        /** Copies the bytes, or returns false to have them come through Vert.x. */
        boolean tryAppend(MemorySegment bytes);

        /** Where the rest of the body goes. It is empty unless the bytes on the wire are exactly the body's. */
        MemorySegment rest();
    }

    private final ChannelPipeline pipeline;
    private final Sink sink;
    private final MaxMessagesRecvByteBufAllocator reads;
    private final int usualReadsInATurn;
    private boolean caughtUp;

    /** Installs the tap in front of Vert.x's handler. */
    BodyTap(ChannelHandlerContext vertx, Sink sink) {
        this.pipeline = vertx.pipeline();
        this.sink = sink;
        this.reads = vertx.channel().config().getRecvByteBufAllocator();
        this.usualReadsInATurn = reads.maxMessagesPerRead();
        reads.maxMessagesPerRead(MAX_READS_IN_A_TURN);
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
        context.fireChannelReadComplete();
        ChannelConfig config = context.channel().config();
        if (config.isAutoRead() && !context.isRemoved()) {
            config.setAutoRead(false);
            scheduleTurn(context);
        }
    }

    private void scheduleTurn(ChannelHandlerContext context) {
        var _ = context.executor().schedule(() -> takeTurn(context), 0, TimeUnit.NANOSECONDS);
    }

    private void takeTurn(ChannelHandlerContext context) {
        try {
            if (caughtUp
                    && context.channel().isActive()
                    && context.channel() instanceof UnixChannel socket
                    && pipeline.get(SslHandler.class) == null
                    && readAhead(socket)) {
                scheduleTurn(context);
            } else {
                context.channel().config().setAutoRead(true);
            }
        } catch (IOException connectionLost) {
            var _ = context.close();
        }
    }

    /** Leaves the last byte to Netty, so that no view of the sink's memory reaches Vert.x. Returns whether it read any. */
    private boolean readAhead(UnixChannel socket) throws IOException {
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
        if (!target.flip().hasRemaining()) {
            return false;
        }
        pipeline.fireChannelRead(Unpooled.wrappedBuffer(target));
        return true;
    }

    void remove() {
        if (pipeline.context(this) != null) {
            pipeline.remove(this);
            reads.maxMessagesPerRead(usualReadsInATurn);
        }
    }
}
