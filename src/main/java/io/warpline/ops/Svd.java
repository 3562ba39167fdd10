package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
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
        View tall = wide ? a.transposed() : a;
        long leftColumns = switch (vectors) {
            case NONE -> 0;
            case REDUCED -> tall.length(-1);
            case FULL -> tall.length(-2);
        };
        long rightColumns = vectors == Vectors.NONE ? 0 : tall.length(-1);
        DirectCall direct = new DirectCall(plan, Primitive.Direct.Task.SVD, tall, dtype);
        if (direct.isOffered()) {
            View u = direct.matrices(tall.length(-2), leftColumns);
            View values = direct.output(dtype.realPart(), tall.length(-1));
            View vh = direct.matrices(tall.length(-1), rightColumns);
            Statuses statuses = new Statuses(plan, direct.run(u, values, vh));
            return wide ? new Svd(vh.transposed(), values, u.transposed(), statuses) : new Svd(u, values, vh, statuses);
        }
        Scaled scaled = Scaled.of(plan, tall, dtype, false);
        Matrices work = scaled.matrices();
        Matrices left = scaled.statuses().allocate(work.dtype(), work.rows(), leftColumns);
        Matrices right = scaled.statuses().allocate(work.dtype(), work.columns(), rightColumns);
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
