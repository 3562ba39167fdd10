package io.warpline.expand;

import static io.warpline.expand.Squarings.norm;
import static io.warpline.expand.Squarings.product;

import io.warpline.graph.Node;
import io.warpline.plan.Operator;
import java.util.ArrayList;
import java.util.List;

/**
 * Taylor's series of exp(A / 2^s) up to degree 16, in six products (Paterson and Stockmeyer, 1973). Its terms may cancel, so it serves only
 * results that have half of the digits that it works with.
 *
 * @param root gives exp(A), to single precision, when it is squared so many times
 */
record TaylorExponential(Node root, Node squarings) {
    /** Enough for any float32 matrix. */
    static final int MAX_SQUARINGS = 160;

    private static final int DEGREE = 16;

    /** The highest power that is formed. The series is a polynomial in that one. */
    private static final int BLOCK = 4;

    /** The size of A up to which the rest of the series is below half a rounding of float32. */
    private static final double REACH = 2.2;

    /** Of finite matrices that have been widened from single precision, so that no power overflows. */
    static TaylorExponential of(Node a) {
        List<Node> powers = new ArrayList<>(List.of(a.graph().identity(a.dtype(), a.length(-1), a.length(-1)), a));
        while (powers.size() <= BLOCK) {
            powers.add(product(powers.getLast(), a));
        }
        Node size = Squarings.root(norm(powers.get(BLOCK - 1)), BLOCK - 1)
                .apply(Operator.MAXIMUM, Squarings.root(norm(powers.get(BLOCK)), BLOCK));
        // A halving divides the error by 2^17, and its squaring doubles it.
        Node squarings = Squarings.wholeAndPositive(
                size.scaled(1 / REACH).apply(Operator.LOG2).scaled((DEGREE + 1.0) / DEGREE));
        for (int power = 1; power <= BLOCK; power++) {
            powers.set(power, powers.get(power).scaled(squarings.number(1).dividedByTwoTo(squarings.scaled(power))));
        }
        Node sum = powers.get(BLOCK).scaled(coefficientOf(DEGREE));
        for (int lowest = DEGREE - BLOCK; lowest >= 0; lowest -= BLOCK) {
            for (int power = BLOCK - 1; power >= 0; power--) {
                sum = sum.plus(powers.get(power).scaled(coefficientOf(lowest + power)));
            }
            sum = lowest > 0 ? product(sum, powers.get(BLOCK)) : sum;
        }
        return new TaylorExponential(sum, squarings);
    }

    private static double coefficientOf(int power) {
        return power == 0 ? 1 : coefficientOf(power - 1) / power;
    }
}
