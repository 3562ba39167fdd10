package io.warpline.job;

import io.warpline.tensor.Allocator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Digits;
import io.warpline.tensor.TensorType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A tensor in a body, of which only the type has been read. That is enough to plan the job, and to refuse it before
 * anything is allocated for it.
 *
 * @param digits null unless it is bare JSON numbers, which take a dtype at each use
 */
public record EncodedTensor(TensorType type, @Nullable Digits digits, Loader loader) implements JobInput {
    public interface Loader {
        /** Decodes the elements. It is called once at most for each dtype, and may return a part of the body. */
        MemorySegment load(DType dtype, Allocator allocator);
    }

    /** For a job that is planned and never run. */
    public static EncodedTensor withoutData(TensorType type) {
        return new EncodedTensor(type, null, (_, _) -> {
            throw new IllegalStateException("A tensor that has only a type was loaded");
        });
    }

    /** The same tensor for many jobs. It is decoded once for each dtype, into memory of its own. */
    public EncodedTensor shared() {
        Map<DType, MemorySegment> decoded = new ConcurrentHashMap<>();
        return new EncodedTensor(
                type,
                digits,
                (dtype, _) -> decoded.computeIfAbsent(dtype, _ -> loader.load(dtype, Arena.ofAuto()::allocate)));
    }
}
