package io.warpline.http.transfer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.warpline.connection.Connection;
import io.warpline.connection.HttpLimits;
import io.warpline.service.RequestScope;
import io.warpline.wire.Format;
import io.warpline.wire.bytes.ResultBody;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * Sends a result. A large one goes a piece at a time, straight from the job's memory, and the next piece waits until the
 * socket has taken the last. So a slow reader holds its own result and nothing else.
 */
public final class Download {
    private static final long MAX_COPIED_BYTES = 64 << 10;

    /**
     * Bounds how long one result keeps the event loop from its other connections. It is less than a reader must take in each
     * timeout, since progress is seen only between writes.
     */
    private static final long MAX_WRITE_BYTES = HttpLimits.MIN_PROGRESS_BYTES / 4;

    private final ClientConnection client;
    private final RequestScope scope;
    private final ResultBody body;
    private final Runnable onDelivery;
    private MemorySegment piece = MemorySegment.NULL;
    private long sentBytes;

    private Download(ClientConnection client, RequestScope scope, ResultBody body, Runnable onDelivery) {
        this.onDelivery = onDelivery;
        this.client = client;
        this.scope = scope;
        this.body = body;
    }

    /** Takes over {@code scope}, and closes it once the socket is done with its memory. */
    public static void send(ClientConnection client, RequestScope scope, Format format, ResultBody body) {
        send(client, scope, format.mediaType(), body);
    }

    public static void send(ClientConnection client, RequestScope scope, String mediaType, ResultBody body) {
        send(client, scope, mediaType, body, () -> {});
    }

    /** {@code onDelivery} runs only if the socket has taken the whole body. */
    public static void send(
            ClientConnection client, RequestScope scope, String mediaType, ResultBody body, Runnable onDelivery) {
        client.response().putHeader(HttpHeaders.CONTENT_TYPE, mediaType);
        new Download(client, scope, body, onDelivery).begin();
    }

    private void begin() {
        long length = body.lengthBytes();
        if (length != ResultBody.UNKNOWN_LENGTH && length <= MAX_COPIED_BYTES) {
            sendCopy((int) length);
            return;
        }
        piece = body.next();
        if (length == ResultBody.UNKNOWN_LENGTH && !body.hasNext()) {
            length = piece.byteSize();
        }
        if (length == ResultBody.UNKNOWN_LENGTH) {
            client.response().setChunked(true);
        } else {
            client.response().putHeader(HttpHeaders.CONTENT_LENGTH, Long.toString(length));
        }
        Connection.markDownload(client.channel.channel());
        client.watch(() -> sentBytes, client::hangUp);
        write();
    }

    private void sendCopy(int length) {
        ByteBuf copy = client.channel.alloc().directBuffer(length);
        try {
            while (body.hasNext()) {
                copy.writeBytes(body.next().asByteBuffer());
            }
            finish();
            // Vert.x releases no buffer that it is given.
            var _ = client.response().end(wrap(copy)).onComplete(written -> {
                copy.release();
                if (written.succeeded()) {
                    onDelivery.run();
                }
            });
        } catch (RuntimeException | OutOfMemoryError e) {
            copy.release();
            throw e;
        }
    }

    private void write() {
        try {
            if (piece.byteSize() == 0 && body.hasNext()) {
                piece = body.next();
            }
            MemorySegment part = piece.asSlice(0, Math.min(piece.byteSize(), MAX_WRITE_BYTES));
            piece = piece.asSlice(part.byteSize());
            boolean isLast = piece.byteSize() == 0 && !body.hasNext();
            Buffer bytes = wrap(Unpooled.wrappedBuffer(part.asByteBuffer()));
            var _ = (isLast ? client.response().end(bytes) : client.response().write(bytes)).onComplete(written -> {
                sentBytes += part.byteSize();
                if (isLast && written.succeeded()) {
                    onDelivery.run();
                }
                if (isLast || written.failed()) {
                    finish();
                } else {
                    // Unlike a plain task, a scheduled one lets the loop serve its other connections first.
                    var _ = client.eventLoop().schedule(this::write, 0, TimeUnit.NANOSECONDS);
                }
            });
        } catch (RuntimeException | OutOfMemoryError e) {
            Logger.getLogger(Download.class).error("A result broke off", e);
            client.hangUp();
            finish();
        }
    }

    private void finish() {
        client.stopWatching();
        body.close();
        scope.close();
    }

    /** The only way to make a Vert.x buffer without copying. */
    @SuppressWarnings("deprecation")
    private static Buffer wrap(ByteBuf bytes) {
        return Buffer.buffer(bytes);
    }
}
