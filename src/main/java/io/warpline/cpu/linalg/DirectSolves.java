package io.warpline.cpu.linalg;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.cpu.runtime.Apart;
import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Exponents;
import io.warpline.plan.Exponents.Bounds;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * One thread's whole solves of tiny systems, in double precision: {@link Primitive.Direct.Task#SOLVE}. Screening, scaling and blanking
 * them in steps of their own would take longer than the elimination.
 */
public final class DirectSolves implements Loop.Body {
    private static final int GROUP_ELEMENTS = 2048;
    private static final double NANOS_PER_SYSTEM = 100;

    private final int order;
    private final int group;
    private final Bounds bounds;
    private final MatrixGroup matrices;
    private final MatrixGroup sides;
    private final MatrixGroup solutions;
    private final MemorySegment statuses;
    private final byte[] groupStatuses;

    private final TinyMatrices a;
    private final TinyMatrices b;
    private final int[] pivots;
    private final int[] sideShifts;
    private final Survey survey;
    private final Balancing balancing;

    /** Of the matrix that was last factorised, which a broadcast repeats. */
    private long factorisedPlace = -1;

    private int status;
    private boolean isBalanced;

    private DirectSolves(Primitive.Direct primitive, LoopNest batch, Frame frame) {
        View given = primitive.inputs().getLast();
        DType dtype = primitive.a().dtype();
        int columns = (int) given.length(-1);
        this.order = primitive.rows();
        this.group = (int) Math.min(batch.count(frame.jobs()), Math.max(1, GROUP_ELEMENTS / order / (order + columns)));
        this.bounds = Bounds.of(dtype);
        this.matrices = new MatrixGroup(frame, primitive.a(), batch, 0, group);
        this.sides = new MatrixGroup(frame, given, batch, 1, group);
        this.solutions = new MatrixGroup(frame, primitive.outputs().getFirst(), batch, 2, group);
        this.statuses = Segments.of(frame, primitive.statuses());
        this.groupStatuses = new byte[group];
        this.a = new TinyMatrices(dtype, order, order, 1);
        this.b = new TinyMatrices(dtype, order, columns, 1);
        this.pivots = new int[order];
        this.sideShifts = new int[columns];
        this.survey = new Survey(order, Purpose.ELIMINATION);
        this.balancing = new Balancing(order, order, Purpose.ELIMINATION, bounds);
    }

    public static boolean takes(Primitive.Direct.Task task, long order, long rightHandSides) {
        return task == Primitive.Direct.Task.SOLVE
                && rightHandSides > 0
                && TinySystems.factors(order, order)
                && TinySystems.substitutes(order, rightHandSides);
    }

    public static Loop over(Primitive.Direct primitive, Frame frame, Cores cores) {
        View sides = primitive.inputs().getLast();
        LoopNest batch = LoopNest.overJobs(
                primitive.a().batch(),
                sides.batch(),
                primitive.outputs().getFirst().batch());
        double nanos = NANOS_PER_SYSTEM
                + (double) primitive.rows() * primitive.rows() * (double) (primitive.rows() + sides.length(-1));
        return cores.loop(batch.count(frame.jobs()), nanos, () -> new DirectSolves(primitive, batch, frame));
    }

    @Override
    public void run(long from, long to) {
        for (long first = from; first < to; first += group) {
            solveGroup(first, (int) Math.min(group, to - first));
        }
    }

    private void solveGroup(long first, int count) {
        var _ = matrices.read(first, count);
        var _ = sides.read(first, count);
        solveEach(count);
        solutions.write(first, count);
        Segments.write(groupStatuses, 0, statuses, JAVA_BYTE, first, count);
    }

    private void solveEach(int count) {
        for (int item = 0; item < count; item++) {
            solve(item);
        }
    }

    private void solve(int item) {
        if (matrices.places[item] != factorisedPlace) {
            factorisedPlace = matrices.places[item];
            a.copyFrom(matrices, item);
            Apart.run(() -> status = factorise());
        }
        groupStatuses[item] = (byte) status;
        if (status == ItemStatus.OK) {
            b.copyFrom(sides, item);
            Apart.run(this::substitute);
        } else {
            Arrays.fill(b.numbers, Double.NaN);
        }
        b.copyTo(solutions, item);
    }

    /** Returns the matrix's status. */
    private int factorise() {
        survey.clear();
        for (int column = 0; column < order; column++) {
            survey.add(a.numbers, a.placeOf(0, 0, column), a.parts, column, 0, order);
        }
        survey.finish();
        if (survey.top == Exponents.OF_NON_FINITE) {
            return ItemStatus.NON_FINITE.number();
        }
        isBalanced = balancing.findShifts(survey, (row, column) -> a.exponentAt(a.placeOf(0, row, column)));
        if (isBalanced) {
            a.shift((row, column) -> -balancing.ofRow(row) - balancing.ofColumn(column));
        }
        return TinySystems.factor(a, 0, pivots) == 0 ? ItemStatus.OK : ItemStatus.SINGULAR.number();
    }

    private void substitute() {
        boolean isScaled = isBalanced || !b.isWithin(bounds.ordinary());
        if (isScaled) {
            Arrays.setAll(sideShifts, this::shiftOfSide);
            b.shift((row, side) -> -rowShift(row) - sideShifts[side]);
        }
        TinySystems.solveFactored(a, b, 0, pivots);
        if (isScaled) {
            b.shift((row, side) -> sideShifts[side] - (isBalanced ? balancing.ofColumn(row) : 0));
        }
    }

    private int rowShift(int row) {
        return isBalanced ? balancing.ofRow(row) : 0;
    }

    /** What keeps a right-hand side, once it has the rows' shifts, clear of both ends of the range. */
    private int shiftOfSide(int side) {
        int largest = Integer.MIN_VALUE;
        for (int row = 0; row < order; row++) {
            largest = Math.max(largest, b.exponentAt(b.placeOf(0, row, side)) - rowShift(row));
        }
        boolean isFinite = largest < Exponents.OF_NON_FINITE / 2;
        return isFinite ? largest - Math.clamp(largest, -bounds.highest() / 2, bounds.highest()) : 0;
    }
}
