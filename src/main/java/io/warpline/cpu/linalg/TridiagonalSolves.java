package io.warpline.cpu.linalg;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * {@link Primitive.TridiagonalSolve}, in double precision. Its items are the columns of each system.
 *
 * <p>A row is three neighbouring entries and a right-hand side, each with a real and an imaginary part. Each step has two: what is left
 * of the earlier rows, and the next of the matrix. The one with the larger first entry becomes a row of U, and waits in the workspace.
 */
public final class TridiagonalSolves {
    private static final double NANOS_PER_ROW = 40;

    private static final int FIRST = 0;
    private static final int SECOND = 2;
    private static final int THIRD = 4;
    private static final int SIDE = 6;
    private static final int ROW = 8;

    private final LoopNest systems;
    private final long order;
    private final long columns;
    private final int parts;
    private final Doubles below;
    private final Doubles diagonal;
    private final Doubles above;
    private final Doubles sides;
    private final Doubles target;
    private final MemorySegment statuses;
    private final MemorySegment upper;
    private double[] held = new double[ROW];
    private double[] other = new double[ROW];

    private TridiagonalSolves(Primitive.TridiagonalSolve solve, Frame frame) {
        this.systems = solve.systems();
        this.order = solve.order();
        this.columns = solve.columns();
        this.parts = Doubles.partsOf(solve.target().dtype());
        this.below = new Doubles(frame, solve.below().buffer());
        this.diagonal = new Doubles(frame, solve.diagonal().buffer());
        this.above = new Doubles(frame, solve.above().buffer());
        this.sides = new Doubles(frame, solve.sides().buffer());
        this.target = new Doubles(frame, solve.target());
        this.statuses = Segments.of(frame, solve.statuses());
        this.upper = Segments.workspace(frame, workspaceBytes(solve, frame.jobs()));
    }

    public static long workspaceBytes(Primitive.TridiagonalSolve solve, int jobs) {
        return solve.target().elementCount()
                * jobs
                * Doubles.partsOf(solve.target().dtype())
                * (ROW / 2)
                * Double.BYTES;
    }

    public static Loop over(Primitive.TridiagonalSolve solve, Frame frame, Cores cores) {
        return cores.loop(
                frame.elementCount(solve.statuses()) * solve.columns(),
                NANOS_PER_ROW * (double) solve.order(),
                () -> Loop.Body.ofEach(new TridiagonalSolves(solve, frame)::solve));
    }

    private void solve(long task) {
        int status = eliminate(task);
        if (task % columns == 0) {
            statuses.set(JAVA_BYTE, task / columns, (byte) status);
        }
        // The solutions of the two rows beneath.
        double[] known = other;
        Arrays.fill(known, 0);
        long first = task / columns * order * columns + task % columns;
        for (long row = order - 1; row >= 0; row--) {
            for (int place = 0; place < ROW; place += 2 / parts) {
                held[place] = upper.getAtIndex(JAVA_DOUBLE_UNALIGNED, placeOf(task, row, place));
            }
            subtract(held, SIDE, held, THIRD, known, THIRD);
            subtract(held, SIDE, held, SECOND, known, SECOND);
            divide(held, SIDE, held, FIRST);
            for (int part = 0; part < parts; part++) {
                known[THIRD + part] = known[SECOND + part];
                known[SECOND + part] = held[SIDE + part];
                target.set(
                        (first + row * columns) * parts + part,
                        status == ItemStatus.OK ? held[SIDE + part] : Double.NaN);
            }
        }
    }

    /** Returns the system's status. */
    private int eliminate(long task) {
        long system = task / columns;
        long ofBelow = systems.offset(0, system);
        long ofDiagonal = systems.offset(1, system);
        long ofAbove = systems.offset(2, system);
        long ofSides = systems.offset(3, system) + task % columns;
        boolean isClean = true;
        boolean isSingular = false;
        for (long row = 0; row < order; row++) {
            Arrays.fill(other, 0);
            isClean &= row == 0 || read(below, ofBelow + row - 1, FIRST);
            isClean &= read(diagonal, ofDiagonal + row, SECOND);
            isClean &= row == order - 1 || read(above, ofAbove + row, THIRD);
            var _ = read(sides, ofSides + row * columns, SIDE);
            if (row > 0) {
                if (sizeOfFirst(other) > sizeOfFirst(held)) {
                    double[] larger = other;
                    other = held;
                    held = larger;
                }
                isSingular |= sizeOfFirst(held) == 0;
                keep(task, row - 1);
                divide(other, FIRST, held, FIRST);
                for (int entry = SECOND; entry <= SIDE; entry += 2) {
                    subtract(other, entry, other, FIRST, held, entry);
                }
            }
            for (int part = 0; part < parts; part++) {
                held[FIRST + part] = other[SECOND + part];
                held[SECOND + part] = other[THIRD + part];
                held[THIRD + part] = 0;
                held[SIDE + part] = other[SIDE + part];
            }
        }
        keep(task, order - 1);
        if (!isClean) {
            return ItemStatus.NON_FINITE.number();
        }
        return isSingular || sizeOfFirst(held) == 0 ? ItemStatus.SINGULAR.number() : ItemStatus.OK;
    }

    /** Returns whether the element is finite. */
    private boolean read(Doubles source, long element, int entry) {
        for (int part = 0; part < parts; part++) {
            other[entry + part] = source.get(element * parts + part);
        }
        return Double.isFinite(other[entry]) && Double.isFinite(other[entry + 1]);
    }

    private void keep(long task, long row) {
        for (int place = 0; place < ROW; place += 2 / parts) {
            upper.setAtIndex(JAVA_DOUBLE_UNALIGNED, placeOf(task, row, place), held[place]);
        }
    }

    /** The workspace has no room for the imaginary parts of real numbers. */
    private long placeOf(long task, long row, int place) {
        return ((task * order + row) * ROW + place) * parts / 2;
    }

    private static double sizeOfFirst(double[] row) {
        return Math.abs(row[FIRST]) + Math.abs(row[FIRST + 1]);
    }

    /** Takes a[i] b[j] from an entry. */
    private void subtract(double[] row, int entry, double[] a, int i, double[] b, int j) {
        row[entry] -= a[i] * b[j];
        if (parts == 2) {
            row[entry] += a[i + 1] * b[j + 1];
            row[entry + 1] -= a[i] * b[j + 1] + a[i + 1] * b[j];
        }
    }

    /** Divides an entry by b[j], without squaring that. */
    private void divide(double[] row, int entry, double[] b, int j) {
        if (parts == 1) {
            row[entry] /= b[j];
            return;
        }
        double size = Math.max(Math.abs(b[j]), Math.abs(b[j + 1]));
        double re = b[j] / size;
        double im = b[j + 1] / size;
        double divisor = re * b[j] + im * b[j + 1];
        double real = (row[entry] * re + row[entry + 1] * im) / divisor;
        row[entry + 1] = (row[entry + 1] * re - row[entry] * im) / divisor;
        row[entry] = real;
    }
}
