package io.warpline.wire.record;

import io.warpline.problem.Problem;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;

/** Collects bytes up to a limit. What arrives in one write, as a small record does, is copied only once. */
final class BoundedBytes extends OutputStream {
    private final int maxBytes;
    private final Supplier<Problem> tooLarge;
    private byte[] bytes = IOUtils.EMPTY_BYTE_ARRAY;
    private int size;

    BoundedBytes(long maxBytes, Supplier<Problem> tooLarge) {
        this.maxBytes = (int) Math.min(maxBytes, IOUtils.SOFT_MAX_ARRAY_LENGTH);
        this.tooLarge = tooLarge;
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] more, int offset, int length) {
        if (length > maxBytes - size) {
            throw tooLarge.get();
        }
        if (length > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.clamp(2L * bytes.length, size + length, maxBytes));
        }
        System.arraycopy(more, offset, bytes, size, length);
        size += length;
    }

    byte[] toArray() {
        return size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
    }
}
