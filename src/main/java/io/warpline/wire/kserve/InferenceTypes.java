package io.warpline.wire.kserve;

import io.warpline.job.EncodedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.stream.LongStream;

/** Tensor types in the Open Inference Protocol. It has no complex numbers, so those are a last axis of two floats. */
public final class InferenceTypes {
    private static final List<String> NAMES = DType.ALL.stream()
            .filter(dtype -> !dtype.isComplex())
            .map(InferenceTypes::nameOf)
            .toList();

    private InferenceTypes() {}

    /** For a complex dtype, that of its parts. */
    public static String nameOf(DType dtype) {
        return dtype.realPart().name().replace("FLOAT", "FP");
    }

    static DType named(String name) {
        DType dtype =
                DType.lookUp(name).orElseThrow(() -> Names.unknown(Code.INVALID_ARGUMENT, "datatype", name, NAMES));
        if (dtype.isComplex()) {
            throw Problem.invalid(
                    "The protocol has no complex datatype. Send %s with a last axis of 2, and the parameter 'complex'.",
                    nameOf(dtype));
        }
        return dtype;
    }

    static long[] shapeOf(TensorType type) {
        LongStream lengths = LongStream.of(type.shape().lengths());
        return (type.dtype().isComplex() ? LongStream.concat(lengths, LongStream.of(2)) : lengths).toArray();
    }

    /** The same elements as complex numbers, if they are pairs of floats. */
    static EncodedTensor paired(EncodedTensor tensor) {
        DType part = tensor.type().dtype();
        Shape shape = tensor.type().shape();
        if (!part.isInexact() || shape.rank() == 0 || shape.length(-1) != 2) {
            return tensor;
        }
        if (part == DType.FLOAT16) {
            throw Problem.invalid("There are no complex numbers of FP16. Send FP32.");
        }
        return new EncodedTensor(
                new TensorType(part.promote(DType.COMPLEX64), shape.dropLast(1)),
                null,
                (_, allocator) -> tensor.loader().load(part, allocator));
    }
}
