package io.warpline.expand;

import static io.warpline.expand.Squarings.norm;
import static io.warpline.expand.Squarings.product;
import static io.warpline.expand.Squarings.root;
import static io.warpline.expand.Squarings.squared;
import static io.warpline.expand.Squarings.wholeAndPositive;

import io.warpline.graph.Decomposition;
import io.warpline.graph.Node;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.List;

/**
 * exp(A) as r(A / 2^s), squared s times, where r is the Pade approximant of degree 13. It works in double precision. For a result in single
 * precision, r is a {@link TaylorExponential}, which needs no solve.
 *
 * <p>Each matrix has its own s, chosen as by Al-Mohy and Higham (2009). The norms of A's powers can be far smaller than those of A
 * suggest, and every needless squaring costs accuracy.
 */
public final class MatrixExponential {
    private static final int DEGREE = 13;

    /** The size of A up to which r is exact in double precision. */
    private static final double REACH = 4.25;

    /** Enough for a norm of 10^39. */
    private static final int MAX_SQUARINGS = 128;

    private static final double UNIT_ROUNDOFF = 0x1p-53;

    /** Of the numerator of r, from the constant term up. The denominator has the same with alternating signs. */
    private static final double[] COEFFICIENTS = coefficients();

    /** The first term of r's error is A^27 times this: 13!^2 / (26! 27!). */
    private static final double FIRST_ERROR = COEFFICIENTS[DEGREE] * COEFFICIENTS[DEGREE] / (2 * DEGREE + 1);

    /** A, and its second, fourth and sixth powers. */
    private record Powers(Node first, Node second, Node fourth, Node sixth) {
        static Powers of(Node a) {
            Node second = product(a, a);
            Node fourth = product(second, second);
            return new Powers(a, second, fourth, product(fourth, second));
        }

        /** Those of A times two to a power. */
        Powers doubled(Node times) {
            return new Powers(
                    first.timesTwoTo(times),
                    second.timesTwoTo(times.scaled(2)),
                    fourth.timesTwoTo(times.scaled(4)),
                    sixth.timesTwoTo(times.scaled(6)));
        }

        /** The sum of every other coefficient, from {@code lowest} on, times the even powers. */
        Node series(int lowest) {
            Node identity = first.graph().identity(first.dtype(), first.length(-1), first.length(-1));
            return product(sixth, terms(lowest + 8))
                    .plus(terms(lowest + 2))
                    .plus(identity.scaled(COEFFICIENTS[lowest]));
        }

        private Node terms(int lowest) {
            return sixth.scaled(COEFFICIENTS[lowest + 4])
                    .plus(fourth.scaled(COEFFICIENTS[lowest + 2]))
                    .plus(second.scaled(COEFFICIENTS[lowest]));
        }
    }

    private MatrixExponential() {}

    /** The exponentials in the dtype of the matrices, and their statuses. */
    public static List<Node> of(Node matrices) {
        if (matrices.isEmpty()) {
            return List.of(matrices, Statuses.allFine(matrices, 2).numbers());
        }
        Node a = matrices.wide();
        if (a.dtype() != matrices.dtype()) {
            Statuses statuses = Statuses.screen(matrices);
            TaylorExponential series = TaylorExponential.of(statuses.admit(a));
            return List.of(
                    statuses.blank(squared(series.root(), series.squarings(), TaylorExponential.MAX_SQUARINGS), 2)
                            .as(matrices.dtype()),
                    statuses.numbers());
        }
        Node needed = halvingsFor(norm(a));
        Node fits = needed.lessThan(MAX_SQUARINGS + 1);
        Node most = needed.where(fits, 0);
        // So scaled, no power overflows. A matrix that does not fit is finished as zeros, and fails.
        Powers small = Powers.of(a.dividedByTwoTo(most).where(fits, 0));
        Node squarings = squaringsOf(small, most);
        Powers powers = small.doubled(most.minus(squarings));
        Node odd = product(powers.first(), powers.series(1));
        Node even = powers.series(0);
        Node solved = even.minus(odd).then(new Decomposition.Solve(), even.plus(odd));

        Node screened = Statuses.screen(a).numbers();
        Node own = fits.dropLast(2).choose(solved.result(1), screened.number(ItemStatus.NO_CONVERGENCE.number()));
        Statuses statuses = new Statuses(screened.choose(screened, own));
        return List.of(statuses.blank(squared(solved.result(0), squarings, MAX_SQUARINGS), 2), statuses.numbers());
    }

    /** {@code small} are the powers of A / 2^most, and the norm of A alone would ask for {@code most}. */
    private static Node squaringsOf(Powers small, Node most) {
        Node size = root(norm(small.fourth()), 4).apply(Operator.MAXIMUM, root(norm(small.sixth()), 6));
        Node fewest = halvingsFor(size.timesTwoTo(most));

        // Where the powers cancel, their rounding errors do not. So absolute values bound the error's first term.
        Node absolute = small.first().abs().timesTwoTo(most.minus(fewest));
        Node error = normOfPower(product(product(absolute, absolute), absolute), 9)
                .dividedBy(norm(absolute))
                .scaled(FIRST_ERROR / UNIT_ROUNDOFF);
        Node chosen = fewest.plus(wholeAndPositive(error.apply(Operator.LOG2).scaled(1.0 / (2 * DEGREE))));
        return most.greaterThan(chosen).choose(chosen, most);
    }

    private static Node halvingsFor(Node size) {
        return wholeAndPositive(size.scaled(1 / REACH).apply(Operator.LOG2));
    }

    /** Of a matrix with no negative entry. The sums of its columns can go through the products in its place. */
    private static Node normOfPower(Node a, int power) {
        Node sums = a.reduce(Reducer.SUM, List.of(a.rank() - 2), DType.FLOAT64);
        for (int factors = 1; factors < power; factors++) {
            sums = product(sums, a);
        }
        return sums.reduce(Reducer.MAX, List.of(a.rank() - 1), DType.FLOAT64);
    }

    private static double[] coefficients() {
        double[] coefficients = new double[DEGREE + 1];
        coefficients[0] = 1;
        for (int power = 1; power <= DEGREE; power++) {
            coefficients[power] = coefficients[power - 1] * (DEGREE - power + 1) / (power * (2 * DEGREE - power + 1));
        }
        return coefficients;
    }
}
