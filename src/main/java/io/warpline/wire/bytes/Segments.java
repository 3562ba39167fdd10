package io.warpline.wire.bytes;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;

/** Memory segments as the streams that parsers and stores read. */
public final class Segments {
    public static final int COPY_BYTES = 64 << 10;

    private Segments() {}

    public static boolean startsWith(MemorySegment bytes, MemorySegment prefix) {
        return bytes.byteSize() >= prefix.byteSize()
                && bytes.asSlice(0, prefix.byteSize()).mismatch(prefix) < 0;
    }

    public static long totalBytes(List<MemorySegment> pieces) {
        long total = 0;
        for (MemorySegment piece : pieces) {
            total += piece.byteSize();
        }
        return total;
    }

    /** Copies the pieces back to back. */
    public static byte[] join(List<MemorySegment> pieces) {
        byte[] joined = new byte[Math.toIntExact(totalBytes(pieces))];
        int offset = 0;
        for (MemorySegment piece : pieces) {
            MemorySegment.copy(piece, JAVA_BYTE, 0, joined, offset, (int) piece.byteSize());
            offset += (int) piece.byteSize();
        }
        return joined;
    }

    /** What lies at these bytes of the pieces, back to back. It is shorter if they end sooner. */
    public static List<MemorySegment> slice(List<MemorySegment> pieces, long offset, long lengthBytes) {
        List<MemorySegment> slices = new ArrayList<>();
        long start = 0;
        for (MemorySegment piece : pieces) {
            long from = Math.clamp(offset - start, 0, piece.byteSize());
            long to = Math.clamp(offset + lengthBytes - start, 0, piece.byteSize());
            slices.add(piece.asSlice(from, to - from));
            start += piece.byteSize();
        }
        return slices;
    }

    public static InputStream stream(MemorySegment bytes) {
        return Channels.newInputStream(new SegmentChannel(bytes));
    }

    /** Copies until the stream ends or {@code target} is full, and returns how many bytes that was. */
    public static long fill(MemorySegment target, InputStream source) throws IOException {
        byte[] chunk = new byte[(int) Math.min(COPY_BYTES, target.byteSize())];
        long filled = 0;
        while (filled < target.byteSize()) {
            int count = source.read(chunk, 0, (int) Math.min(chunk.length, target.byteSize() - filled));
            if (count < 0) {
                break;
            }
            MemorySegment.copy(chunk, 0, target, JAVA_BYTE, filled, count);
            filled += count;
        }
        return filled;
    }
}
