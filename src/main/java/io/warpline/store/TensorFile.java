package io.warpline.store;

import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One version of a saved tensor, mapped from its file. */
public final class TensorFile implements AutoCloseable {
    private final Versions.Key key;
    private final MappedFile file;
    private final Tensor tensor;
    private final LongConsumer onFirstChecksum;
    private @Nullable Long checksum;

    /** Takes over {@code file}. If the version has no checksum, {@code onFirstChecksum} gets the one of its first reading. */
    TensorFile(Versions.Key key, MappedFile file, LongConsumer onFirstChecksum) {
        this.onFirstChecksum = onFirstChecksum;
        this.checksum = key.checksum();
        this.key = key;
        this.file = file;
        try {
            this.tensor = file.tensor();
        } catch (Problem notNpy) {
            file.close();
            throw Damage.ofVersion(Versions.TENSOR, key, "it is not a whole .npy file");
        }
    }

    public TensorType type() {
        return tensor.type();
    }

    /** Checks the whole file each time, since the system may read its pages from the disk again. Throws a {@link Problem} for damage. */
    public synchronized MemorySegment elements() {
        try {
            long found = Checksums.of(List.of(file.bytes()));
            if (checksum == null) {
                checksum = found;
                onFirstChecksum.accept(found);
            } else if (checksum != found) {
                throw Damage.ofVersion(Versions.TENSOR, key, Damage.CHANGED);
            }
            return tensor.data();
        } catch (InternalError unreadable) {
            throw Damage.ofVersion(Versions.TENSOR, key, "its file cannot be read to the end");
        }
    }

    @Override
    public void close() {
        file.close();
    }
}
