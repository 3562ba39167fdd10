package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;

/** Products of matrices, vectors and tensors. */
final class Products {
    private enum Precision {
        HIGHEST,
        TF32
    }

    /** Each digit costs up to seven products. */
    private static final int MAX_EXPONENT_DIGITS = 64;

    private static final Param<Precision> PRECISION = Param.choice(
            "precision",
            Precision.HIGHEST,
            "With tf32, a GPU may round float32 and complex64 inputs to about three digits, to use its tensor cores.");
    private static final Param<Long> AXIS = Param.integer("axis", "The axis that holds the vectors, in each input.")
            .byDefault("-1");
    private static final Param<Contraction> AXES = Param.of(
                    "axes",
                    "integer or pair of lists",
                    "How many of a's last axes meet b's first ones, or the axes of each, as in [[0, 2], [1, 0]].",
                    Contraction::parse)
            .byDefault("2");
    private static final Param<BigInteger> N = Param.of(
            "n",
            "integer",
            "The power, of up to " + MAX_EXPONENT_DIGITS
                    + " digits. A negative one inverts the matrix first, which can fail.",
            Products::exponent);

    static final List<Operation> OPERATIONS = List.of(
            Operation.named("matmul", "Multiplies matrices. An input of rank 1 is a vector.")
                    .inputs("a", "b")
                    .params(PRECISION)
                    .result(Products::matmul),
            Operation.named("vecdot", "The dot product of vectors, with a conjugated.")
                    .inputs("a", "b")
                    .params(AXIS)
                    .result(Products::vecdot),
            Operation.named("cross", "The cross product of vectors of length 3.")
                    .inputs("a", "b")
                    .params(AXIS)
                    .result(Products::cross),
            Operation.named("outer", "Each element of the vector a times each of the vector b.")
                    .inputs("a", "b")
                    .result(Products::outer),
            Operation.named("tensordot", "Sums products over pairs of axes. The result has a's other axes, then b's.")
                    .inputs("a", "b")
                    .params(AXES)
                    .result(Products::tensordot),
            Operation.named("matrix_power", "Each square matrix to a whole power.")
                    .inputs("a")
                    .batched(2)
                    .params(N, Operation.ON_ERROR)
                    .lowering(Products::power));

    private Products() {}

    private static Expression matmul(Call call) {
        View a = call.input("a", 1);
        View b = call.input("b", 1);
        View left = a.rank() == 1 ? a.expand(0) : a;
        View right = b.rank() == 1 ? b.expand(1) : b;
        if (left.length(-1) != right.length(-2)) {
            throw Problem.invalid(
                    "The input 'a', of shape %s, has %d columns, but 'b', of shape %s, has %d rows. They must be equal.",
                    a.shape(), left.length(-1), b.shape(), right.length(-2));
        }
        DType dtype = ResultTypes.product(a, b);
        DType working = Matmul.workingDtype(call.plan(), dtype);
        View product = Matmul.multiply(
                call.plan(), left.as(working), right.as(working), call.get(PRECISION) == Precision.TF32);
        declareMatmulBatches(call, a.rank(), b.rank(), dtype);
        product = a.rank() == 1 ? product.transposed().dropLast(1) : product;
        return product.dropLast(b.rank() == 1 ? 1 : 0).as(dtype);
    }

    /** The rows of a and the columns of b are independent too. */
    private static void declareMatmulBatches(Call call, int rankOfA, int rankOfB, DType dtype) {
        int axis = call.batches().leading(Math.min(rankOfA, 2), Math.min(rankOfB, 2));
        if (rankOfA > 1) {
            call.batches().independent(axis++, rankOfA - 2, Batches.NONE);
        }
        if (rankOfB > 1) {
            call.batches().independent(axis, Batches.NONE, rankOfB - 1);
        }
        declareSummed(call, dtype, rankOfA - 1, Math.max(0, rankOfB - 2));
    }

    /** A part's sum could overflow float16 where the whole does not. */
    private static void declareSummed(Call call, DType dtype, int ofA, int ofB) {
        if (dtype != DType.FLOAT16) {
            call.batches().folded(Mergers.OF_PRODUCTS, ofA, ofB);
        }
    }

    /** The two inputs, with their vectors along the last axis. */
    private static List<View> vectorsOf(Call call) {
        View a = call.input("a", 1).moveAxis(call.axis(call.get(AXIS), "a"), -1);
        View b = call.input("b", 1).moveAxis(call.axis(call.get(AXIS), "b"), -1);
        if (a.length(-1) != b.length(-1)) {
            throw Problem.invalid(
                    "The vectors in 'a' have length %d, and those in 'b' %d. They must be equal.",
                    a.length(-1), b.length(-1));
        }
        Checks.batchOf("a", a.shape().dropLast(1), "b", b.shape().dropLast(1));
        return List.of(a, b);
    }

    private static Expression vecdot(Call call) {
        List<View> vectors = vectorsOf(call);
        View a = vectors.getFirst();
        View b = vectors.getLast();
        int ofA = call.axis(call.get(AXIS), "a");
        int ofB = call.axis(call.get(AXIS), "b");
        int rank = Math.max(a.rank(), b.rank()) - 1;
        for (int axis = 0; axis < rank; axis++) {
            call.batches()
                    .independent(
                            axis,
                            besideVectors(axis - rank + a.rank() - 1, ofA),
                            besideVectors(axis - rank + b.rank() - 1, ofB));
        }
        declareSummed(call, ResultTypes.product(a, b), ofA, ofB);
        return call.plan()
                .reduceLast(Reducer.SUM, a.wide().conjugate().times(b.wide()), 1, ResultTypes.product(a, b))
                .dropLast(1);
    }

    /** Where a batch axis lies in an input whose vectors lie along another. */
    private static int besideVectors(int batchAxis, int vectorAxis) {
        return batchAxis < 0 ? Batches.NONE : batchAxis < vectorAxis ? batchAxis : batchAxis + 1;
    }

    private static Expression cross(Call call) {
        List<View> vectors = vectorsOf(call);
        View a = vectors.getFirst();
        View b = vectors.getLast();
        if (a.length(-1) != 3) {
            throw Problem.invalid("The vectors in 'a' and 'b' must have length 3, but have %d.", a.length(-1));
        }
        if (a.rank() == b.rank()) {
            call.batches().allBut(List.of(call.axis(call.get(AXIS), "a")));
        } else if (call.get(AXIS) == -1) {
            call.batches().leading(1, 1);
        }
        Expression own = Expression.position(3, 0);
        Expression next = own.plus(1).where(own.below(2), 0);
        Expression previous = own.plus(-1).where(own.above(0), 2);
        Expression product = a.lookUp(-1, next)
                .wide()
                .times(b.lookUp(-1, previous))
                .minus(a.lookUp(-1, previous).wide().times(b.lookUp(-1, next)));
        View result = call.plan().view(product.as(ResultTypes.inexact(ResultTypes.product(a, b))));
        return result.moveAxis(-1, Math.toIntExact(call.get(AXIS)));
    }

    private static Expression outer(Call call) {
        View a = call.input("a");
        View b = call.input("b");
        if (a.rank() != 1 || b.rank() != 1) {
            throw Problem.invalid(
                    "The inputs 'a' and 'b' must have rank 1, but have shapes %s and %s.", a.shape(), b.shape());
        }
        call.batches().ofInput(0, _ -> 0);
        call.batches().ofInput(1, _ -> 1);
        return a.expand(1).as(ResultTypes.product(a, b)).times(b);
    }

    private static Expression tensordot(Call call) {
        PlanBuilder plan = call.plan();
        View a = call.input("a");
        View b = call.input("b");
        List<Integer> ofA = call.distinctAxes(call.get(AXES).ofA(), "a");
        List<Integer> ofB = call.distinctAxes(call.get(AXES).ofB(), "b");
        Shape summed = a.select(ofA).shape();
        if (!summed.equals(b.select(ofB).shape())) {
            throw Problem.invalid(
                    "The axes to sum over have lengths %s in 'a' and %s in 'b'. They must be equal.",
                    summed, b.select(ofB).shape());
        }
        Shape rows = a.without(ofA).shape();
        Shape columns = b.without(ofB).shape();
        call.batches().ofInput(0, Batches.closingUp(ofA));
        call.batches()
                .ofInput(
                        1,
                        axis -> ofB.contains(axis)
                                ? Batches.NONE
                                : rows.rank() + Batches.closingUp(ofB).applyAsInt(axis));
        for (int pair = 0; pair < ofA.size(); pair++) {
            declareSummed(call, ResultTypes.product(a, b), ofA.get(pair), ofB.get(pair));
        }
        DType dtype = ResultTypes.product(a, b);
        DType working = Matmul.workingDtype(plan, dtype);
        View left = plan.reshape(
                joinAxes(a.without(ofA), a.select(ofA)).as(working),
                Shape.of(rows.elementCount(), summed.elementCount()));
        View right = plan.reshape(
                joinAxes(b.select(ofB), b.without(ofB)).as(working),
                Shape.of(summed.elementCount(), columns.elementCount()));
        return plan.reshape(Matmul.multiply(plan, left, right), rows.append(columns.lengths()))
                .as(dtype);
    }

    private static View joinAxes(View first, View second) {
        return first.expand(-1).replace(-1, second.axes());
    }

    private static BigInteger exponent(String text) {
        BigDecimal exponent = new BigDecimal(text).stripTrailingZeros();
        if (exponent.scale() > 0 || (long) exponent.precision() - exponent.scale() > MAX_EXPONENT_DIGITS) {
            throw Problem.invalid(
                    "The parameter 'n' must be a whole number of up to %d digits, but is %s.",
                    MAX_EXPONENT_DIGITS, Problem.quote(text));
        }
        return exponent.toBigIntegerExact();
    }

    private static List<Expression> power(Call call) {
        PlanBuilder plan = call.plan();
        View a = call.square("a");
        BigInteger n = call.get(N);
        List<Expression> start = n.signum() < 0
                ? Solvers.invert(plan, a)
                : List.of(a, Statuses.allFine(plan, a.batch().shape()).numbers());
        Expression base = start.getFirst();
        DType dtype = ResultTypes.product(base, base);
        if (n.signum() == 0 || a.isEmpty()) {
            View identity = plan.allocate(dtype, a.shape());
            plan.assign(identity, Expression.identity(dtype, a.length(-1), a.length(-1)));
            return List.of(identity, start.getLast());
        }
        return List.of(bySquaring(plan, base.as(dtype), n.abs()).as(dtype), start.getLast());
    }

    /** Two buffers take turns, so any exponent needs the same memory.  */
    private static View bySquaring(PlanBuilder plan, Expression matrices, BigInteger exponent) {
        View base = plan.dense(matrices.as(matrices.dtype().promote(DType.FLOAT32)));
        List<View> buffers =
                List.of(plan.allocate(base.dtype(), base.shape()), plan.allocate(base.dtype(), base.shape()));
        View power = base;
        int turn = 0;
        for (int bit = exponent.bitLength() - 2; bit >= 0; bit--) {
            for (View factor : exponent.testBit(bit) ? List.of(power, base) : List.of(power)) {
                View product = buffers.get(turn++ % 2);
                Matmul.multiplyInto(plan, power, factor, product, false);
                if (matrices.dtype() == DType.BOOL) {
                    // Counts of paths would overflow.
                    plan.assign(product, product.as(DType.BOOL));
                }
                power = product;
            }
        }
        return power;
    }
}
