package io.warpline.store;

import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;

/** One version of a saved tensor, mapped from its file. */
public final class TensorFile implements AutoCloseable {
    private static final String KIND = "tensor";

    private final Versions.Key key;
    private final MappedFile file;
    private final Tensor tensor;

    /** Takes over {@code file}. */
    TensorFile(Versions.Key key, MappedFile file) {
        this.key = key;
        this.file = file;
        try {
            this.tensor = file.tensor();
        } catch (Problem notNpy) {
            file.close();
            throw Damage.ofVersion(KIND, key, "it is not a whole .npy file");
        }
    }

    public TensorType type() {
        return tensor.type();
    }

    /** Checks the whole file each time, since the system may read its pages from the disk again. Throws a {@link Problem} for damage. */
    public MemorySegment elements() {
        try {
            if (!Checksums.matches(key.checksum(), file.bytes())) {
                throw Damage.ofVersion(KIND, key, Damage.CHANGED);
            }
            return tensor.data();
        } catch (InternalError unreadable) {
            throw Damage.ofVersion(KIND, key, "its file cannot be read to the end");
        }
    }

    @Override
    public void close() {
        file.close();
    }
}
