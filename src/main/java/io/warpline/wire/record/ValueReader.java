package io.warpline.wire.record;

import io.warpline.tensor.TensorType;
import org.jspecify.annotations.Nullable;

/** Reads records' values in one format, on any number of threads. */
interface ValueReader {
    /** Gives {@code found} each input and copied field that {@code value} has. */
    void read(byte[] value, Found found);

    /** The type that the input has in every record that can be read, if there is one. */
    default @Nullable TensorType knownType(InputLayout input) {
        return input.fixedType();
    }
}
