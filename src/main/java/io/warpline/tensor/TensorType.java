package io.warpline.tensor;

/**
 * Everything about a tensor but its elements.
 *
 * @param columnMajor whether the first axis varies fastest in memory (Fortran order)
 */
public record TensorType(DType dtype, Shape shape, boolean columnMajor) {
    public TensorType(DType dtype, Shape shape) {
        this(dtype, shape, false);
    }

    public long sizeBytes() {
        return shape.elementCount() * dtype.sizeBytes();
    }
}
