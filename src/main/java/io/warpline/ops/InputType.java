package io.warpline.ops;

import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.stream.Stream;

/** What planning knows of an input. */
public record InputType(TensorType type, Origin origin) {
    public enum Origin {
        /** It comes with the job. */
        SENT,
        /** It comes as bare numbers, and takes its dtype from the step that reads it. */
        BARE,
        /** It is a stored tensor. */
        STORED
    }

    public static InputType sent(TensorType type) {
        return new InputType(type, Origin.SENT);
    }

    /** Bare numbers take the precision of the typed floating-point inputs beside them, so that they never widen a job. */
    public static DType bareBeside(Stream<DType> typed) {
        return typed.filter(DType::isInexact)
                .map(DType::realPart)
                .reduce(DType::promote)
                .orElse(DType.FLOAT64);
    }
}
