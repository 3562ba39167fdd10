package io.warpline.cpu.linalg;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.warpline.cpu.function.RealFunctions;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Exponents;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;

/** {@link Primitive.Equilibrate}, a matrix at a time. An ordinary one is read once. */
final class Equilibration {
    /** So many elements are read at once, of one matrix or of several. */
    private static final int WINDOW = 1024;

    private final Purpose purpose;
    private final Matrices matrices;
    private final MemorySegment data;
    private final Survey survey;
    private final Balancing balancing;

    private final Doubles memory;
    private final int parts;
    private final long elements;
    private final double[] window;
    private long windowStart;
    private long windowEnd;

    private Equilibration(Primitive.Equilibrate primitive, Frame frame) {
        this.purpose = primitive.purpose();
        this.matrices = primitive.matrices();
        this.data = Segments.of(frame, matrices.buffer());
        this.survey = new Survey(matrices.rows(), purpose);
        this.balancing =
                new Balancing(matrices.rows(), matrices.columns(), purpose, Exponents.Bounds.of(matrices.dtype()));
        this.memory = new Doubles(frame, matrices.buffer());
        this.parts = Doubles.partsOf(matrices.dtype());
        this.elements = frame.count(matrices) * matrices.elementsEach();
        this.window = new double[(int) Math.min(elements, WINDOW) * parts];
    }

    static void run(Primitive.Equilibrate primitive, Frame frame) {
        Equilibration work = new Equilibration(primitive, frame);
        MemorySegment rowShifts = Segments.of(frame, primitive.rows()).fill((byte) 0);
        MemorySegment columnShifts = Segments.of(frame, primitive.columns()).fill((byte) 0);
        MemorySegment statuses = Segments.of(frame, primitive.statuses());
        for (long item = 0; item < frame.count(primitive.matrices()); item++) {
            statuses.set(JAVA_BYTE, item, (byte) work.equilibrate(item, rowShifts, columnShifts));
        }
    }

    /** Returns the matrix's status. */
    private int equilibrate(long item, MemorySegment rowShifts, MemorySegment columnShifts) {
        survey(item);
        if (survey.top == Exponents.OF_NON_FINITE || survey.leastPivot == Exponents.OF_ZERO) {
            makeIdentity(item);
            return (survey.top == Exponents.OF_NON_FINITE ? ItemStatus.NON_FINITE : ItemStatus.SINGULAR).number();
        }
        if (balancing.findShifts(survey, (row, column) -> exponentAt(item, row, column))) {
            rescale(item);
            for (int row = 0; row < matrices.rows(); row++) {
                rowShifts.setAtIndex(JAVA_SHORT, item * matrices.rows() + row, (short) balancing.ofRow(row));
            }
            for (int column = 0; column < matrices.columns(); column++) {
                columnShifts.setAtIndex(
                        JAVA_SHORT, item * matrices.columns() + column, (short) balancing.ofColumn(column));
            }
        }
        return ItemStatus.OK;
    }

    private void survey(long item) {
        survey.clear();
        for (int column = 0; column < matrices.columns(); column++) {
            for (int row = 0; row < matrices.rows(); ) {
                long index = indexOf(item, row, column);
                if (index == windowEnd) {
                    windowStart = index;
                    windowEnd = Math.min(elements, index + WINDOW);
                    memory.read(index * parts, window, (int) (windowEnd - index) * parts);
                }
                int end = (int) Math.min(matrices.rows(), row + windowEnd - index);
                survey.add(window, (int) (index - windowStart) * parts, parts, column, row, end);
                row = end;
            }
        }
        survey.finish();
    }

    private void rescale(long item) {
        for (int column = 0; column < matrices.columns(); column++) {
            for (int row = 0; row < matrices.rows() && !isOfL(row, column); row++) {
                long index = indexOf(item, row, column);
                int shift = balancing.ofRow(row) + balancing.ofColumn(column);
                Elements.put(
                        data,
                        matrices.dtype(),
                        index,
                        Math.scalb(Elements.real(data, matrices.dtype(), index), -shift),
                        Math.scalb(Elements.imaginary(data, matrices.dtype(), index), -shift));
            }
        }
    }

    private void makeIdentity(long item) {
        for (int column = 0; column < matrices.columns(); column++) {
            for (int row = 0; row < matrices.rows(); row++) {
                Elements.put(data, matrices.dtype(), indexOf(item, row, column), row == column ? 1 : 0, 0);
            }
        }
    }

    /** A finite entry of L counts as zero. */
    private int exponentAt(long item, int row, int column) {
        long index = indexOf(item, row, column);
        int exponent = (int) RealFunctions.exponent(Math.max(
                Math.abs(Elements.real(data, matrices.dtype(), index)),
                Math.abs(Elements.imaginary(data, matrices.dtype(), index))));
        return isOfL(row, column) && exponent != Exponents.OF_NON_FINITE ? Exponents.OF_ZERO : exponent;
    }

    private boolean isOfL(int row, int column) {
        return purpose == Purpose.PACKED_SUBSTITUTION && row > column;
    }

    private long indexOf(long item, int row, int column) {
        return (item * matrices.columns() + column) * matrices.rows() + row;
    }
}
