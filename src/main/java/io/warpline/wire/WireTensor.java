package io.warpline.wire;

import io.warpline.tensor.Allocator;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;

/**
 * A tensor in a body, of which only the type has been read. That is enough to plan the job, and to refuse it before
 * anything is allocated for it.
 *
 * @param typed false for bare JSON numbers, which take their precision from the other inputs
 */
record WireTensor(TensorType type, boolean typed, Loader loader) {
    interface Loader {
        /** Decodes the elements. It is called once at most, and may return a part of the body. */
        MemorySegment load(DType dtype, Allocator allocator);
    }

    WireTensor withDtype(DType dtype) {
        return new WireTensor(new TensorType(dtype, type.shape()), true, loader);
    }
}
