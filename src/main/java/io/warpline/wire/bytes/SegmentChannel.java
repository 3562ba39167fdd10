package io.warpline.wire.bytes;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** A read-only channel over memory of any size. It owns nothing, so it needs no closing. */
public final class SegmentChannel implements SeekableByteChannel {
    private final MemorySegment bytes;
    private long position;
    private long readableBytes = Long.MAX_VALUE;

    public SegmentChannel(MemorySegment bytes) {
        this.bytes = bytes;
    }

    /** Makes reading fail once this much more has been read. */
    public void allow(long sizeBytes) {
        readableBytes = sizeBytes;
    }

    public boolean isSpent() {
        return readableBytes < 0;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (position >= size()) {
            return -1;
        }
        int count = (int) Math.min(target.remaining(), size() - position);
        readableBytes -= count;
        if (isSpent()) {
            throw new IOException("Read past the limit");
        }
        target.put(bytes.asSlice(position, count).asByteBuffer());
        position += count;
        return count;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SeekableByteChannel position(long newPosition) throws IOException {
        if (newPosition < 0) {
            throw new IOException("An offset lies before the start");
        }
        position = newPosition;
        return this;
    }

    @Override
    public long size() {
        return bytes.byteSize();
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}
}
