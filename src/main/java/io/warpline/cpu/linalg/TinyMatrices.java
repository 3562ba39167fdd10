package io.warpline.cpu.linalg;

import io.warpline.cpu.runtime.Doubles;
import io.warpline.tensor.DType;
import java.util.function.IntBinaryOperator;

/**
 * Some column-major matrices on the heap, in double precision, and the operations on their columns. An element's place
 * counts doubles, of which a complex element has two.
 */
final class TinyMatrices {
    final int rows;
    final int columns;
    final int parts;
    final double[] numbers;

    /** With room for {@code group} matrices. */
    TinyMatrices(DType dtype, int rows, int columns, int group) {
        this.rows = rows;
        this.columns = columns;
        this.parts = Doubles.partsOf(dtype);
        this.numbers = new double[group * rows * columns * parts];
    }

    void read(Doubles memory, long first, int count) {
        memory.read(first * rows * columns * parts, numbers, count * rows * columns * parts);
    }

    void write(Doubles memory, long first, int count) {
        memory.write(first * rows * columns * parts, numbers, count * rows * columns * parts);
    }

    /** Makes the first matrix one of a group's. */
    void copyFrom(MatrixGroup group, int item) {
        for (int place = 0; place < group.size; place++) {
            numbers[place] = group.numbers[item * group.size + group.columnMajor[place]];
        }
    }

    /** The reverse. */
    void copyTo(MatrixGroup group, int item) {
        for (int place = 0; place < group.size; place++) {
            group.numbers[item * group.size + group.columnMajor[place]] = numbers[place];
        }
    }

    /** Multiplies each element of the first matrix by the power of two for its row and column. */
    void shift(IntBinaryOperator powers) {
        for (int place = 0; place < rows * columns * parts; place++) {
            int element = place / parts;
            numbers[place] = Math.scalb(numbers[place], powers.applyAsInt(element % rows, element / rows));
        }
    }

    /** Whether every number is zero, or has an exponent within this bound either way. */
    boolean isWithin(int bound) {
        for (double number : numbers) {
            if (Math.abs(Math.getExponent(number)) > bound && number != 0) {
                return false;
            }
        }
        return true;
    }

    int exponentAt(int place) {
        return Survey.exponentOf(Survey.sizeAt(numbers, place, parts));
    }

    int placeOf(int item, int row, int column) {
        return ((item * columns + column) * rows + row) * parts;
    }

    /** The size by which LAPACK chooses pivots. */
    double sizeAt(int place) {
        return parts == 1 ? Math.abs(numbers[place]) : Math.abs(numbers[place]) + Math.abs(numbers[place + 1]);
    }

    void swapRows(int item, int one, int other) {
        int distance = (other - one) * parts;
        for (int place = placeOf(item, one, 0), column = 0; column < columns; column++, place += rows * parts) {
            swap(place, place + distance);
            if (parts == 2) {
                swap(place + 1, place + distance + 1);
            }
        }
    }

    /** Divides {@code count} elements, {@code step} doubles apart, by one of {@code source}. An equal one becomes exactly 1. */
    void divide(int first, int step, int count, TinyMatrices source, int divisor) {
        double re = source.numbers[divisor];
        if (parts == 1) {
            for (int index = 0, place = first; index < count; index++, place += step) {
                numbers[place] /= re;
            }
            return;
        }
        // The conjugate is brought near 1 by a power of two, so that no product with it overflows or vanishes.
        double im = source.numbers[divisor + 1];
        double scale = Math.scalb(1.0, -Math.getExponent(Math.max(Math.abs(re), Math.abs(im))));
        double unitRe = re * scale;
        double unitIm = im * scale;
        double size = re * unitRe + im * unitIm;
        for (int index = 0, place = first; index < count; index++, place += step) {
            double x = numbers[place];
            double y = numbers[place + 1];
            numbers[place] = (x * unitRe + y * unitIm) / size;
            numbers[place + 1] = (y * unitRe - x * unitIm) / size;
        }
    }

    /** Takes from {@code count} neighbouring elements those of a column of {@code source}, times the element at {@code factor}. */
    void subtractMultiple(int first, int count, TinyMatrices source, int column, int factor) {
        double[] other = source.numbers;
        double re = numbers[factor];
        if (parts == 1) {
            for (int index = 0; index < count; index++) {
                numbers[first + index] -= other[column + index] * re;
            }
            return;
        }
        double im = numbers[factor + 1];
        for (int index = 0; index < 2 * count; index += 2) {
            double x = other[column + index];
            double y = other[column + index + 1];
            numbers[first + index] -= x * re - y * im;
            numbers[first + index + 1] -= x * im + y * re;
        }
    }

    private void swap(int one, int other) {
        double kept = numbers[one];
        numbers[one] = numbers[other];
        numbers[other] = kept;
    }
}
