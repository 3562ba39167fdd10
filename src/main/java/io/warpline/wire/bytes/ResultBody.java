package io.warpline.wire.bytes;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** A result as bytes, made piece by piece as the reader asks, so that a large one is never copied whole. */
public interface ResultBody extends AutoCloseable {
    long UNKNOWN_LENGTH = -1;

    static ResultBody ofBytes(byte[] bytes) {
        return new PiecesBody(List.of(MemorySegment.ofArray(bytes)));
    }

    default long lengthBytes() {
        return UNKNOWN_LENGTH;
    }

    boolean hasNext();

    /** The next piece, which may be empty. It takes well under a millisecond to make. */
    MemorySegment next();

    @Override
    default void close() {}
}
