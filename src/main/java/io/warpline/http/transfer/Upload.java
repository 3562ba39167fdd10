package io.warpline.http.transfer;

import static java.util.Objects.requireNonNull;

import io.vertx.core.buffer.Buffer;
import io.warpline.connection.BodyTap;
import io.warpline.connection.HttpLimits;
import io.warpline.engine.memory.HostBuffer;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.RequestScope;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.Compression;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Receives a body into one buffer of the job, which is pinned memory if it is large. A body of unknown length doubles
 * its buffer as it grows. A compressed one is then expanded into another, which counts against the same limits.
 */
final class Upload implements BodyTap.Sink {
    private static final long FIRST_CAPACITY_BYTES = 16 << 10;

    /** Up to this, copying a body is quicker than handing it to a worker or reading it in turns. */
    private static final long MAX_SMALL_BYTES = 64 << 10;

    private final Exchange exchange;
    private final ClientConnection client;
    private final Compression compression;
    private final Consumer<MemorySegment> onBody;
    private final boolean hasLength;
    private final BodyTap tap;

    private @Nullable HostBuffer buffer;
    private MemorySegment room = MemorySegment.NULL;
    private long receivedBytes;
    private boolean growing;

    Upload(Exchange exchange, Compression compression, Consumer<MemorySegment> onBody) {
        this.exchange = exchange;
        this.client = exchange.client;
        this.compression = compression;
        this.onBody = onBody;
        this.hasLength = client.declaredLength() >= 0;
        this.tap = BodyTap.of(client.channel);
    }

    void begin() {
        long capacityBytes =
                hasLength ? client.declaredLength() : Math.min(FIRST_CAPACITY_BYTES, exchange.scope.maxBodyBytes());
        client.request().handler(chunk -> exchange.attempt(() -> receive(viewOf(chunk))));
        client.request().endHandler(_ -> exchange.attempt(this::end));
        tap.attach(this);
        grow(capacityBytes, () -> {
            if (client.expectsContinue()) {
                client.response().writeContinue();
            }
        });
    }

    @Override
    public long receivedBytes() {
        return receivedBytes;
    }

    @Override
    public boolean tryAppend(MemorySegment bytes) {
        if (growing || exchange.scope.isClosed() || bytes.byteSize() > room.byteSize() - receivedBytes) {
            return false;
        }
        boolean isInPlace = bytes.isNative() && room.isNative() && bytes.address() == room.address() + receivedBytes;
        if (!isInPlace) {
            MemorySegment.copy(bytes, 0, room, receivedBytes, bytes.byteSize());
        }
        receivedBytes += bytes.byteSize();
        return true;
    }

    @Override
    public MemorySegment rest() {
        return hasLength && !exchange.scope.isClosed() ? room.asSlice(receivedBytes) : MemorySegment.NULL;
    }

    /** The only way to read a Vert.x buffer without copying. */
    @SuppressWarnings("deprecation")
    private static MemorySegment viewOf(Buffer chunk) {
        return MemorySegment.ofBuffer(chunk.getByteBuf().nioBuffer());
    }

    private void receive(MemorySegment bytes) {
        if (!tryAppend(bytes)) {
            long doubled = Math.min(2 * room.byteSize(), exchange.scope.maxBodyBytes());
            grow(Math.max(doubled, receivedBytes + bytes.byteSize()), () -> tryAppend(bytes));
        }
    }

    private void end() {
        client.stopWatching();
        tap.detach();
        MemorySegment sent = room.asSlice(0, receivedBytes);
        if (compression == Compression.IDENTITY) {
            onBody.accept(sent);
        } else {
            expand(sent);
        }
    }

    private void expand(MemorySegment sent) {
        RequestScope scope = exchange.scope;
        exchange.offload(
                () -> {
                    long sizeBytes = compression.measure(sent, scope.maxBodyBytes());
                    return compression.expand(sent, scope.reserveBody(sizeBytes).segment());
                },
                body -> exchange.attempt(() -> {
                    scope.free(requireNonNull(buffer));
                    onBody.accept(body);
                }));
    }

    private void grow(long capacityBytes, Runnable then) {
        HostBuffer larger = exchange.scope.reserveBody(capacityBytes);
        if (receivedBytes <= MAX_SMALL_BYTES && larger.tryAllocate()) {
            adopt(moveTo(larger), then);
            return;
        }
        growing = true;
        client.request().pause();
        client.stopWatching();
        exchange.offload(() -> moveTo(larger), moved -> exchange.attempt(() -> adopt(moved, then)));
    }

    private HostBuffer moveTo(HostBuffer larger) {
        larger.segment().copyFrom(room.asSlice(0, receivedBytes));
        return larger;
    }

    private void adopt(HostBuffer larger, Runnable then) {
        if (buffer != null) {
            exchange.scope.free(buffer);
        }
        buffer = larger;
        room = larger.segment();
        growing = false;
        if (room.byteSize() > MAX_SMALL_BYTES) {
            tap.takeTurns();
        }
        then.run();
        client.watch(this::receivedBytes, this::stalled);
        client.request().resume();
    }

    private void stalled() {
        exchange.fail(Problem.of(
                Code.REQUEST_TIMEOUT,
                "The body stalled after %d bytes. It must bring %s, or end, every %d seconds (WARPLINE_TRANSFER_TIMEOUT).",
                receivedBytes,
                ByteSizes.describe(HttpLimits.MIN_PROGRESS_BYTES),
                client.transferTimeout.toSeconds()));
    }
}
