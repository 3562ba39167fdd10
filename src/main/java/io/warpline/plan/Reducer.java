package io.warpline.plan;

import io.warpline.tensor.DType;

/** A way to fold elements into one. NaN wins every comparison, and a tie goes to the first. */
public enum Reducer {
    SUM,
    /** Overflows only if the result does. */
    PRODUCT,
    MAX,
    MIN,
    ARGMAX,
    ARGMIN;

    /** The dtype in which elements are folded. Sums and products have 64 bits for each part, and integers wrap around. */
    public DType totalDtype(DType elements) {
        if (this == SUM || this == PRODUCT) {
            return elements.isInexact() ? elements.promote(DType.FLOAT64) : DType.UINT64;
        }
        return elements.isInexact()
                ? elements.promote(DType.FLOAT32)
                : elements == DType.UINT64 ? elements : DType.INT64;
    }

    public boolean findsPosition() {
        return this == ARGMAX || this == ARGMIN;
    }
}
