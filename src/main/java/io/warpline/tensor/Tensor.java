package io.warpline.tensor;

import java.lang.foreign.MemorySegment;

/** A tensor in host memory: little-endian, at any alignment. It borrows {@code data} from its job. */
public record Tensor(TensorType type, MemorySegment data) {
    public Tensor {
        if (data.byteSize() != type.sizeBytes()) {
            throw new IllegalArgumentException(data.byteSize() + " bytes cannot be a " + type);
        }
    }
}
