package io.warpline.ops;

import io.warpline.graph.Node;
import io.warpline.tensor.DType;

/** The rules that give a result's dtype from an input's. */
public final class ResultTypes {
    private ResultTypes() {}

    /** Of a mean or a norm: integers become float64. */
    public static DType inexact(DType dtype) {
        return dtype.isInexact() ? dtype : DType.FLOAT64;
    }

    /** Of a factorisation or a transform: float16 becomes float32 too. */
    public static DType working(DType dtype) {
        return inexact(dtype).promote(DType.FLOAT32);
    }

    public static DType working(Node a, Node b) {
        return working(a.dtype()).promote(working(b.dtype()));
    }

    public static DType complex(DType dtype) {
        return inexact(dtype).promote(DType.COMPLEX64);
    }

    /** Of a product of matrices or vectors: bool stays, and integers become float64 unless the job wants NumPy's. */
    public static DType product(Call call, Node a, Node b) {
        DType promoted = a.dtype().promote(b.dtype());
        return promoted == DType.BOOL || call.hasNumpyIntegers() ? promoted : inexact(promoted);
    }

    /** Of a sum: integers get 64 bits. */
    public static DType sum(DType dtype) {
        return switch (dtype.kind()) {
            case BOOL, SIGNED -> DType.INT64;
            case UNSIGNED -> DType.UINT64;
            case FLOAT, COMPLEX -> dtype;
        };
    }
}
