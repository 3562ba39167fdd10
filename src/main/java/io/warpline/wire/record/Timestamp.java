package io.warpline.wire.record;

import static java.util.Objects.requireNonNullElse;

import io.warpline.job.EncodedTensor;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** An input that is the record's time, in milliseconds since 1970. */
final class Timestamp {
    private static final List<DType> WIDE_ENOUGH = List.of(DType.INT64, DType.UINT64, DType.FLOAT64);

    private final InputLayout input;
    private final TensorType type;

    Timestamp(InputLayout input) {
        DType dtype = requireNonNullElse(input.dtype(), DType.INT64);
        if (!WIDE_ENOUGH.contains(dtype)) {
            throw input.unreadable(Problem.invalid(
                    "A timestamp is milliseconds since 1970, which %s cannot hold. Use int64 or float64.",
                    dtype.label()));
        }
        this.input = input;
        this.type = input.typeOfLone(dtype);
    }

    TensorType type() {
        return type;
    }

    void read(long millis, Found found) {
        if (millis < 0) {
            throw input.unreadable(Problem.invalid("The record has no timestamp."));
        }
        found.put(input, new EncodedTensor(type, null, (_, allocator) -> {
            MemorySegment target = allocator.allocate(type.sizeBytes());
            if (type.dtype().isInexact()) {
                Elements.put(target, type.dtype(), 0, (double) millis, 0);
            } else {
                Elements.putInteger(target, type.dtype(), 0, millis);
            }
            return target;
        }));
    }
}
