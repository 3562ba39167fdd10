package io.warpline.store;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.wire.bytes.Segments;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The CRC-32C that is stored beside each payload and document. What format 3 stored has none, and is taken as it is. */
final class Checksums {
    private static final int CHUNK_BYTES = 64 << 10;

    private Checksums() {}

    static long of(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return checksum.getValue();
    }

    /** It copies as it goes. A mapped file that cannot be read then throws an error, where summing it in place would end the process. */
    static long of(List<MemorySegment> pieces) {
        CRC32C checksum = new CRC32C();
        byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, Segments.totalBytes(pieces))];
        for (MemorySegment piece : pieces) {
            for (long offset = 0; offset < piece.byteSize(); offset += chunk.length) {
                int length = (int) Math.min(chunk.length, piece.byteSize() - offset);
                MemorySegment.copy(piece, JAVA_BYTE, offset, chunk, 0, length);
                checksum.update(chunk, 0, length);
            }
        }
        return checksum.getValue();
    }

    static boolean matches(@Nullable Long stored, byte[] bytes) {
        return stored == null || stored == of(bytes);
    }

    static boolean matches(@Nullable Long stored, MemorySegment bytes) {
        return stored == null || stored == of(List.of(bytes));
    }
}
