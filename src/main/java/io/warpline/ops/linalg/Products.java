package io.warpline.ops.linalg;

import io.warpline.expand.Statuses;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** Products of matrices, vectors and tensors. */
public final class Products {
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

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("matmul", "Multiplies matrices. An input of rank 1 is a vector.")
                    .example("", "2 3 4, 4 5")
                    .inputs("a", "b")
                    .params(PRECISION)
                    .result(Products::matmul),
            Operation.named("vecdot", "The dot product of vectors, with a conjugated.")
                    .example("", "5 3, 3")
                    .inputs("a", "b")
                    .params(AXIS)
                    .result(Products::vecdot),
            Operation.named("cross", "The cross product of vectors of length 3.")
                    .example("", "5 3, 3")
                    .inputs("a", "b")
                    .params(AXIS)
                    .result(Products::cross),
            Operation.named("outer", "Each element of the vector a times each of the vector b.")
                    .example("", "5, 3")
                    .inputs("a", "b")
                    .result(Products::outer),
            Operation.named("tensordot", "Sums products over pairs of axes. The result has a's other axes, then b's.")
                    .example("axes=[0,2],[1,0]", "2 3 4, 4 2 5")
                    .inputs("a", "b")
                    .params(AXES)
                    .result(Products::tensordot),
            Einsum.OPERATION,
            Operation.named("matrix_power", "Each square matrix to a whole power.")
                    .example("n=-5", "3 4 4")
                    .inputs("a")
                    .params(N, Operation.ON_ERROR)
                    .lowering(Products::power));

    private Products() {}

    private static Node matmul(Call call) {
        Node a = call.input("a", 1);
        Node b = call.input("b", 1);
        Node left = a.rank() == 1 ? a.expand(0) : a;
        Node right = b.rank() == 1 ? b.expand(1) : b;
        if (left.length(-1) != right.length(-2)) {
            throw Problem.invalid(
                    "The input 'a', of shape %s, has %d columns, but 'b', of shape %s, has %d rows. They must be equal.",
                    a.shape(), left.length(-1), b.shape(), right.length(-2));
        }
        Checks.batchOf("a", left.batchShape(), "b", right.batchShape());
        Node product = multiply(left, right, ResultTypes.product(call, a, b), call.get(PRECISION) == Precision.TF32);
        return (a.rank() == 1 ? product.transposed().dropLast(1) : product).dropLast(b.rank() == 1 ? 1 : 0);
    }

    private static boolean isInteger(DType dtype) {
        return !dtype.isInexact() && dtype != DType.BOOL;
    }

    /** A factor of a short sum of products: in double precision, unless the result is an integer. */
    static Node factor(Node x, DType result) {
        return isInteger(result) ? x.as(result) : x.wide();
    }

    /** Bools are multiplied as numbers. No library multiplies integers, so their products are a formula that a sum reads. */
    static Node multiply(Node a, Node b, DType dtype, boolean allowTf32) {
        if (isInteger(dtype)) {
            Node terms = a.as(dtype).expand(-1).times(b.as(dtype).expand(-3));
            return terms.moveAxis(-2, -1).reduceLast(Reducer.SUM, 1, dtype);
        }
        DType working = dtype == DType.BOOL ? DType.FLOAT32 : dtype;
        return Matmul.of(a.as(working), b.as(working), allowTf32).as(dtype);
    }

    /** The two inputs, with their vectors along the last axis. */
    private static List<Node> vectorsOf(Call call) {
        Node a = call.input("a", 1).moveAxis(call.axis(call.get(AXIS), "a"), -1);
        Node b = call.input("b", 1).moveAxis(call.axis(call.get(AXIS), "b"), -1);
        if (a.length(-1) != b.length(-1)) {
            throw Problem.invalid(
                    "The vectors in 'a' have length %d, and those in 'b' %d. They must be equal.",
                    a.length(-1), b.length(-1));
        }
        Checks.batchOf("a", a.shape().dropLast(1), "b", b.shape().dropLast(1));
        return List.of(a, b);
    }

    private static Node vecdot(Call call) {
        List<Node> vectors = vectorsOf(call);
        Node a = vectors.getFirst();
        Node b = vectors.getLast();
        DType dtype = ResultTypes.product(call, a, b);
        return factor(a, dtype).conjugate().times(factor(b, dtype)).reduceLast(Reducer.SUM, 1, dtype);
    }

    private static Node cross(Call call) {
        List<Node> vectors = vectorsOf(call);
        Node a = vectors.getFirst();
        Node b = vectors.getLast();
        if (a.length(-1) != 3) {
            throw Problem.invalid("The vectors in 'a' and 'b' must have length 3, but have %d.", a.length(-1));
        }
        Node own = a.indices(-1);
        Node next = own.plus(1).where(own.lessThan(2), 0);
        Node previous = own.plus(-1).where(own.greaterThan(0), 2);
        DType promoted = ResultTypes.product(call, a, b);
        DType dtype = promoted == DType.BOOL ? DType.FLOAT64 : promoted;
        Node product = factor(a.lookUp(-1, next), dtype)
                .times(b.lookUp(-1, previous))
                .minus(factor(a.lookUp(-1, previous), dtype).times(b.lookUp(-1, next)));
        return product.as(dtype).moveAxis(-1, Math.toIntExact(call.get(AXIS)));
    }

    private static Node outer(Call call) {
        Node a = call.input("a");
        Node b = call.input("b");
        if (a.rank() != 1 || b.rank() != 1) {
            throw Problem.invalid(
                    "The inputs 'a' and 'b' must have rank 1, but have shapes %s and %s.", a.shape(), b.shape());
        }
        return a.expand(1).as(ResultTypes.product(call, a, b)).times(b);
    }

    private static Node tensordot(Call call) {
        Node a = call.input("a");
        Node b = call.input("b");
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
        Node left = a.select(
                        Stream.concat(a.axesBut(ofA).stream(), ofA.stream()).toList())
                .reshape(Shape.of(rows.elementCount(), summed.elementCount()));
        Node right = b.select(
                        Stream.concat(ofB.stream(), b.axesBut(ofB).stream()).toList())
                .reshape(Shape.of(summed.elementCount(), columns.elementCount()));
        return multiply(left, right, ResultTypes.product(call, a, b), false).reshape(rows.append(columns.lengths()));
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

    private static List<Node> power(Call call) {
        Node a = call.square("a");
        BigInteger n = call.get(N);
        List<Node> start = n.signum() < 0
                ? Solvers.invert(a)
                : List.of(a, Statuses.allFine(a, 2).numbers());
        Node base = start.getFirst();
        DType dtype = ResultTypes.product(call, base, base);
        if (n.signum() == 0 || a.isEmpty()) {
            return List.of(
                    a.graph().identity(dtype, a.length(-1), a.length(-1)).broadcastTo(a.shape()), start.getLast());
        }

        return List.of(
                bySquaring(base.as(dtype == DType.FLOAT16 ? DType.FLOAT32 : dtype), n.abs())
                        .as(dtype),
                start.getLast());
    }

    private static Node bySquaring(Node base, BigInteger exponent) {
        Node power = base;
        for (int bit = exponent.bitLength() - 2; bit >= 0; bit--) {
            power = multiply(power, power, base.dtype(), false);
            power = exponent.testBit(bit) ? multiply(power, base, base.dtype(), false) : power;
        }
        return power;
    }
}
