package io.warpline.wire;

import java.lang.foreign.MemorySegment;

/** A result as bytes, made piece by piece as the reader asks, so that a large one is never copied whole. */
public interface ResultBody extends AutoCloseable {
    long UNKNOWN_LENGTH = -1;

    static ResultBody of(Format format, JobResult result) {
        return switch (format) {
            case NPY, MULTIPART -> new NpyBody(result.outputs());
            case NPZ -> new NpzBody(result);
            case JSON -> new JsonBody(result);
        };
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
