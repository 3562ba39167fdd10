package io.warpline.job;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A stored tensor's name. A client may repeat the dtype and shape that it was told, which must then still hold. */
public record TensorReference(
        String name, @Nullable DType dtype, @Nullable Shape shape) implements JobInput {
    TensorType typeIn(Function<String, TensorType> stored) {
        TensorType type = stored.apply(name);
        if ((dtype != null && dtype != type.dtype()) || (shape != null && !shape.equals(type.shape()))) {
            throw Problem.invalid(
                    "The stored tensor %s is %s of shape %s, which is not what the job says.",
                    Problem.quote(name), type.dtype().label(), type.shape());
        }
        return type;
    }
}
