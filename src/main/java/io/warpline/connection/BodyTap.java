package io.warpline.connection;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.Attribute;
import io.netty.util.AttributeKey;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes the chunks of a connection's bodies from Netty before Vert.x sees them, because Vert.x copies each to a new array.
 *
 * <p>Vert.x may be holding earlier chunks, and nothing must overtake them. It holds none if the sink is attached while the request's
 * head passes. Otherwise the tap passes chunks on until it sees one reach the sink within that call. The end of the body always
 * goes to Vert.x.
 *
 * <p>When the sender of a large body is ahead, the tap also reads the socket itself, straight into the sink's memory. Those bytes still
 * pass through the HTTP decoder, as a view, so that it keeps count.
 *
 * <p>Left to itself, Netty reads a busy socket for 64 turns before it looks at the loop's others. So after each turn of a large body the tap
 * stops reading, and goes on in a scheduled task, which runs only once the loop has polled.
 */
public final class BodyTap extends ChannelInboundHandlerAdapter {
    /** Bounds how long one body keeps the event loop from its other connections. */
    private static final long MAX_BYTES_IN_A_TURN = 256 << 10;

    /** The same for Netty's own reads, of up to 64 KiB each. */
    private static final int MAX_READS_IN_A_TURN = 2;

    public interface Sink {
        long receivedBytes();

        /** Copies the bytes, or returns false to have them come through Vert.x. */
        boolean tryAppend(MemorySegment bytes);

        /** Where the rest of the body goes. It is empty unless the bytes on the wire are exactly the body's. */
        MemorySegment rest();
    }

    private static final AttributeKey<BodyTap> INSTALLED = AttributeKey.valueOf(BodyTap.class, "installed");

    private final ChannelPipeline pipeline;
    private final MaxMessagesRecvByteBufAllocator reads;
    private final int usualReadsInATurn;
    private @Nullable Sink sink;
    private boolean isPassingHead;
    private boolean caughtUp;
    private boolean takesTurns;

    private BodyTap(ChannelHandlerContext vertx) {
        this.pipeline = vertx.pipeline();
        this.reads = vertx.channel().config().getRecvByteBufAllocator();
        this.usualReadsInATurn = reads.maxMessagesPerRead();
    }

    /** The connection's tap. The first call installs it in front of Vert.x's handler. */
    public static BodyTap of(ChannelHandlerContext vertx) {
        Attribute<BodyTap> installed = vertx.channel().attr(INSTALLED);
        if (installed.get() == null) {
            installed.set(new BodyTap(vertx));
            vertx.pipeline().addBefore(vertx.name(), null, installed.get());
        }
        return installed.get();
    }

    /** Call it before the body is read. The sink stays until the body ends. */
    public void attach(Sink next) {
        detach();
        sink = next;
        caughtUp = isPassingHead;
    }

    /** For a large body, whose memory is never on the heap. */
    public void takeTurns() {
        if (sink != null) {
            takesTurns = true;
            reads.maxMessagesPerRead(MAX_READS_IN_A_TURN);
        }
    }

    public void detach() {
        sink = null;
        caughtUp = false;
        takesTurns = false;
        reads.maxMessagesPerRead(usualReadsInATurn);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpRequest || !(message instanceof HttpContent chunk)) {
            passHead(context, message);
        } else if (sink == null) {
            context.fireChannelRead(chunk);
        } else if (chunk instanceof LastHttpContent) {
            boolean isTaken = chunk.decoderResult().isSuccess() && tryTake(chunk, sink);
            detach();
            context.fireChannelRead(isTaken ? LastHttpContent.EMPTY_LAST_CONTENT : chunk);
        } else if (!tryTake(chunk, sink)) {
            passChunk(context, chunk, sink);
        }
    }

    private void passHead(ChannelHandlerContext context, Object head) {
        detach();
        isPassingHead = true;
        try {
            context.fireChannelRead(head);
        } finally {
            isPassingHead = false;
        }
    }

    private boolean tryTake(HttpContent chunk, Sink target) {
        if (!caughtUp
                || !target.tryAppend(MemorySegment.ofBuffer(chunk.content().nioBuffer()))) {
            return false;
        }
        chunk.release();
        return true;
    }

    private void passChunk(ChannelHandlerContext context, HttpContent chunk, Sink target) {
        long sizeBytes = chunk.content().readableBytes();
        long before = target.receivedBytes();
        context.fireChannelRead(chunk);
        caughtUp = target.equals(sink) && sizeBytes > 0 && target.receivedBytes() - before == sizeBytes;
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        context.fireChannelReadComplete();
        ChannelConfig config = context.channel().config();
        if (takesTurns && config.isAutoRead()) {
            config.setAutoRead(false);
            scheduleTurn(context);
        }
    }

    private void scheduleTurn(ChannelHandlerContext context) {
        var _ = context.executor().schedule(() -> takeTurn(context), 0, TimeUnit.NANOSECONDS);
    }

    private void takeTurn(ChannelHandlerContext context) {
        try {
            if (takesTurns
                    && caughtUp
                    && sink != null
                    && context.channel().isActive()
                    && context.channel() instanceof UnixChannel socket
                    && pipeline.get(SslHandler.class) == null
                    && readAhead(socket, sink.rest())) {
                scheduleTurn(context);
            } else {
                context.channel().config().setAutoRead(true);
            }
        } catch (IOException connectionLost) {
            var _ = context.close();
        }
    }

    /** Leaves the last byte to Netty, so that no view of the sink's memory reaches Vert.x. Returns whether it read any. */
    private boolean readAhead(UnixChannel socket, MemorySegment rest) throws IOException {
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
}
