package io.warpline.ops;

import io.warpline.tensor.DType;

/** The singular value decompositions of a batch, a = u diag(values) vh. Failed items are NaN. */
record Svd(Expression u, Expression values, Expression vh, Statuses statuses) {
    enum Vectors {
        NONE,
        REDUCED,
        FULL
    }

    /** A wide matrix is factorised as its transpose, which swaps and transposes the vectors. */
    static Svd of(PlanBuilder plan, View a, DType dtype, Vectors vectors) {
        boolean wide = a.length(-1) > a.length(-2);
        Scaled scaled = Scaled.of(plan, wide ? a.transposed() : a, dtype);
        Matrices work = scaled.matrices();
        Matrices left = scaled.statuses()
                .allocate(
                        work.dtype(),
                        work.rows(),
                        switch (vectors) {
                            case NONE -> 0;
                            case REDUCED -> work.columns();
                            case FULL -> work.rows();
                        });
        Matrices right =
                scaled.statuses().allocate(work.dtype(), work.columns(), vectors == Vectors.NONE ? 0 : work.columns());
        View values = plan.allocate(work.dtype().realPart(), work.batch().append(work.columns()));
        if (a.isEmpty()) {
            plan.assign(left.view(), Expression.identity(dtype, left.rows(), left.columns()));
        }
        Statuses statuses = scaled.statuses()
                .after(
                        work,
                        info -> new Primitive.Svd(work, values.value(), left, right, info),
                        ItemStatus.NO_CONVERGENCE);
        return new Svd(
                statuses.blank(scaled.rounded(wide ? right.view().transposed() : left.view()), 2),
                statuses.blank(scaled.restoreVectors(values), 1),
                statuses.blank(scaled.rounded(wide ? left.view().transposed() : right.view()), 2),
                statuses);
    }
}
