package io.warpline.cpu.linalg;

import io.warpline.plan.Exponents;
import io.warpline.plan.Exponents.Bounds;
import io.warpline.plan.Primitive;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.DoubleSummaryStatistics;
import java.util.EnumSet;
import java.util.Queue;
import java.util.function.IntBinaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.lang3.math.NumberUtils;

/** Finds the powers of two for a matrix's rows and columns from its entries' exponents, by the rules of {@link Primitive.Equilibrate}. */
final class Balancing {
    private static final double LN_2 = Math.log(2);

    private enum Start {
        ROWS,
        COLUMNS,
        DIAGONAL,
        ENTRIES
    }

    /** The rows or the columns of a matrix: the shift of each. */
    private static final class Lines {
        final double[] shifts;

        /** The least exponent that the last sums over these lines would leave in each. */
        final double[] least;

        /** Whether their last move left every shift nearly as it was. */
        boolean settled;

        Lines(int count) {
            shifts = new double[count];
            least = new double[count];
        }

        void moveTo(double[] sizes) {
            settled = true;
            for (int line = 0; line < shifts.length; line++) {
                settled &= Math.abs(sizes[line] - shifts[line]) < Bounds.SETTLED;
                shifts[line] = sizes[line];
            }
        }

        double spread() {
            return NumberUtils.max(shifts) - NumberUtils.min(shifts);
        }

        void round() {
            Arrays.setAll(shifts, line -> Math.rint(shifts[line]));
        }
    }

    private final Purpose purpose;
    private final Bounds bounds;
    private final Lines rows;
    private final Lines columns;

    /** Of the present matrix, by row and column. */
    private IntBinaryOperator exponents = (_, _) -> 0;

    Balancing(int rowCount, int columnCount, Purpose purpose, Bounds bounds) {
        this.purpose = purpose;
        this.bounds = bounds;
        this.rows = new Lines(rowCount);
        this.columns = new Lines(columnCount);
    }

    int ofRow(int row) {
        return (int) rows.shifts[row];
    }

    int ofColumn(int column) {
        return (int) columns.shifts[column];
    }

    /** Returns whether a finite matrix needs any. If not, they stay those of an earlier one. */
    boolean findShifts(Survey survey, IntBinaryOperator matrix) {
        if (!survey.isOrdinary(bounds)) {
            exponents = matrix;
            int leastLeft = balance();
            rows.round();
            columns.round();
            fitRowsToPurpose(leastLeft);
            return true;
        }
        int lift = purpose.substitutes() ? 0 : bounds.liftFor(survey.least, survey.top);
        if (lift > 0) {
            Arrays.fill(rows.shifts, -lift);
            Arrays.fill(columns.shifts, 0);
        }
        return lift > 0;
    }

    private void fitRowsToPurpose(int leastLeft) {
        double[] sizes = rows.shifts.clone();
        IntToDoubleFunction pivot = row -> exponents.applyAsInt(row, row) - columns.shifts[row];
        switch (purpose) {
            case ELIMINATION -> Arrays.setAll(rows.shifts, row -> sizes[row] - bounds.liftFor(leastLeft, 0));
            case FACTORS -> centreRows(Arrays.stream(sizes).filter(size -> size != Exponents.OF_ZERO), bounds.digits());
            case PACKED_SUBSTITUTION ->
                centreRows(IntStream.range(0, sizes.length).mapToDouble(pivot), 0);
            case SUBSTITUTION ->
                Arrays.setAll(rows.shifts, row -> Math.max(pivot.applyAsDouble(row), sizes[row] - bounds.highest()));
        }
    }

    /** Gives all the rows the shift that brings the middle of these exponents to {@code level}, as far as the largest row allows. */
    private void centreRows(DoubleStream sizes, int level) {
        DoubleSummaryStatistics range = sizes.summaryStatistics();
        double middle = range.getCount() == 0 ? 0 : Math.floor((range.getMin() + range.getMax()) / 2);
        Arrays.fill(rows.shifts, Math.max(middle - level, NumberUtils.max(rows.shifts) - bounds.highest()));
    }

    /** Finds the shifts, and returns the least exponent that they leave. */
    private int balance() {
        Arrays.fill(rows.shifts, 0);
        Arrays.fill(columns.shifts, 0);
        boolean forPivots = purpose == Purpose.ELIMINATION;
        Start best = Start.ROWS;
        double leastCost = Double.POSITIVE_INFINITY;
        double mostSpread = 0;
        for (Start start : EnumSet.range(Start.ROWS, forPivots ? Start.ENTRIES : Start.COLUMNS)) {
            if (start == Start.ENTRIES && mostSpread == 0) {
                break;
            }
            Lines last = sweepFrom(start, 2);
            double tininess = Arrays.stream(last.least)
                    .map(least -> Math.max(0, bounds.tiny() - least))
                    .sum();
            if (last.settled && tininess == 0 && start != Start.ENTRIES) {
                return (int) NumberUtils.min(last.least);
            }
            double cost = Arrays.stream(rows.shifts).sum()
                    + Arrays.stream(columns.shifts).sum()
                    + tininess;
            double spread = rows.spread() + columns.spread();
            if (cost < leastCost && (start != Start.ENTRIES || spread <= mostSpread)) {
                best = start;
                leastCost = cost;
                boolean isWide = Math.min(rows.spread(), columns.spread()) > Bounds.WIDE_SPREAD;
                mostSpread = isWide ? Math.min(Bounds.MAX_SPREAD_GROWTH * spread, Bounds.MAX_SPREAD) : 0;
            }
        }
        return (int) NumberUtils.min(sweepFrom(best, forPivots ? Bounds.MAX_SWEEPS : 2).least);
    }

    /** Returns the lines of the last sweep. */
    private Lines sweepFrom(Start start, int mostSweeps) {
        Lines last = start == Start.COLUMNS ? rows : columns;
        Arrays.setAll(last.shifts, line -> {
            int exponent = start == Start.DIAGONAL ? exponents.applyAsInt(line, line) : 0;
            return exponent == Exponents.OF_ZERO ? 0 : exponent / 2.0;
        });
        if (start == Start.ENTRIES) {
            followEntries();
        }
        for (int sweeps = 0; sweeps < 2 || (sweeps < mostSweeps && !last.settled); sweeps++) {
            last = across(last);
            last.moveTo(sizesOf(last));
        }
        return last;
    }

    /** Gives each line the mean of what its entries have left by the lines that were set before it, breadth first. */
    private void followEntries() {
        int order = rows.shifts.length;
        // The rows, and then the columns.
        double[] shifts = new double[2 * order];
        Arrays.fill(shifts, Double.NaN);
        BitSet reached = new BitSet();
        Queue<Integer> waiting = new ArrayDeque<>();
        for (int seed = order - 1; seed >= 0; seed = reached.previousClearBit(seed)) {
            reached.set(seed);
            waiting.add(seed);
            while (!waiting.isEmpty()) {
                int line = waiting.remove();
                DoubleSummaryStatistics left = new DoubleSummaryStatistics();
                for (int k = 0; k < order; k++) {
                    int exponent = line < order ? exponents.applyAsInt(line, k) : exponents.applyAsInt(k, line - order);
                    int crossing = line < order ? order + k : k;
                    if (exponent != Exponents.OF_ZERO && !Double.isNaN(shifts[crossing])) {
                        left.accept(exponent - shifts[crossing]);
                    } else if (exponent != Exponents.OF_ZERO && !reached.get(crossing)) {
                        reached.set(crossing);
                        waiting.add(crossing);
                    }
                }
                shifts[line] = left.getAverage();
            }
        }
        System.arraycopy(shifts, order, columns.shifts, 0, order);
    }

    private Lines across(Lines lines) {
        return lines == rows ? columns : rows;
    }

    /** The binary logarithm of each line's sum, with the shifts of the lines across. */
    private double[] sizesOf(Lines lines) {
        boolean ofRows = lines == rows;
        double[] across = across(lines).shifts;
        double[] sizes = new double[lines.shifts.length];
        double[] sums = new double[sizes.length];
        Arrays.fill(sizes, Exponents.OF_ZERO);
        Arrays.fill(lines.least, Exponents.OF_NON_FINITE);
        for (int column = 0; column < columns.shifts.length; column++) {
            for (int row = 0; row < rows.shifts.length; row++) {
                int exponent = exponents.applyAsInt(row, column);
                if (exponent != Exponents.OF_ZERO) {
                    // Each sum is kept in units of its largest term so far.
                    int line = ofRows ? row : column;
                    double left = exponent - across[ofRows ? column : row];
                    double ratio = Math.exp(-LN_2 * Math.abs(left - sizes[line]));
                    sums[line] = left > sizes[line] ? sums[line] * ratio + 1 : sums[line] + ratio;
                    sizes[line] = Math.max(sizes[line], left);
                    lines.least[line] = Math.min(lines.least[line], left);
                }
            }
        }
        for (int line = 0; line < sizes.length; line++) {
            sizes[line] += sums[line] > 0 ? Math.log(sums[line]) / LN_2 : 0;
            lines.least[line] -= sizes[line];
        }
        return sizes;
    }
}
