package io.warpline.ops;

import io.warpline.plan.Exponents;
import io.warpline.plan.Expression;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;

/** Arithmetic on binary exponents, by which lowerings keep numbers clear of overflow and underflow. */
final class Shifts {
    private Shifts() {}

    /** How far each lies above {@code highest} or, as a negative number, below {@code lowest}. */
    static Expression excess(Expression exponents, int lowest, int highest) {
        return exponents.minus(Operator.MINIMUM.of(
                Operator.MAXIMUM.of(exponents, exponents.number(lowest)), exponents.number(highest)));
    }

    /**
     * The power of two to divide the elements by, so that sums of their squares fit {@code precision}. It is 0 for all but extreme
     * ones. Large ones come down no further than they must, which spares the small ones beside them.
     */
    static Expression safeShift(Reduction over, DType precision) {
        if (!Exponents.isSingle(precision) && over.x().dtype().realPart() != DType.FLOAT64) {
            return Exponents.NO_SHIFT;
        }
        int bound = Exponents.isSingle(precision) ? 40 : 340;
        View largest = over.fold(Reducer.MAX, over.x().exponent());
        return over.plan().view(largest.below(-bound).choose(largest, excess(largest, -bound, bound)));
    }
}
