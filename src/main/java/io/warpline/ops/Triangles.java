package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.View;

/** Matrices that are made from one triangle of others. The other triangle may hold anything. */
final class Triangles {
    private Triangles() {}

    static Expression lower(Expression a) {
        return a.where(column(a).above(row(a)).not(), 0);
    }

    static Expression upper(Expression a) {
        return a.where(row(a).above(column(a)).not(), 0);
    }

    static Expression withUnitDiagonal(Expression a) {
        return a.where(row(a).equalTo(column(a)).not(), 1);
    }

    /** The Hermitian matrices that have this triangle. Of the diagonal, only the real part is read. */
    static Expression hermitian(View a, boolean fromUpper) {
        Expression given = fromUpper ? column(a).above(row(a)) : row(a).above(column(a));
        return row(a).equalTo(column(a))
                .choose(a.real(), given.choose(a, a.transposed().conjugate()));
    }

    private static Expression row(Expression a) {
        return Expression.position(a.shape().length(-2), 1);
    }

    private static Expression column(Expression a) {
        return Expression.position(a.shape().length(-1), 0);
    }
}
