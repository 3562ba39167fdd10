package io.warpline.wire;

import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A result as bytes, made piece by piece as the reader asks, so that a large one is never copied whole. */
public interface ResultBody extends AutoCloseable {
    long UNKNOWN_LENGTH = -1;

    static ResultBody of(Format format, JobResult result) {
        return switch (format) {
            case NPY, MULTIPART -> PiecesBody.ofNpy(result.outputs());
            case NPZ -> new NpzBody(result);
            case JSON -> new JsonBody(result);
        };
    }

    /** One tensor by itself. Only an archive has its name. */
    static ResultBody ofTensor(Format format, String name, Tensor tensor) {
        return format == Format.JSON
                ? new JsonBody(tensor)
                : of(format, new JobResult("", "", List.of(name), List.of(tensor)));
    }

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
