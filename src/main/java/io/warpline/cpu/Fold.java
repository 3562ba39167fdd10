package io.warpline.cpu;

import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import java.util.function.LongBinaryOperator;
import org.apache.commons.numbers.complex.Complex;
import org.apache.commons.numbers.core.Sum;

/** A reducer's running state. */
abstract class Fold {

    /** It takes elements of the reducer's total dtype. */
    static Fold of(Reducer reducer, DType total) {
        Fold fold = switch (reducer) {
            case SUM -> total.isInexact() ? new CompensatedSum() : new Wrapping(0, Long::sum);
            case PRODUCT -> total.isInexact() ? new Product() : new Wrapping(1, (a, b) -> a * b);
            case MAX, MIN, ARGMAX, ARGMIN -> new Best(total, reducer);
        };
        fold.reset();
        return fold;
    }

    abstract void reset();

    abstract void add(Column elements, int slot);

    /** Writes the result so far. */
    abstract void store(MemorySegment data, DType dtype, long index);

    private static final class Wrapping extends Fold {
        private final long identity;
        private final LongBinaryOperator join;
        private long total;

        Wrapping(long identity, LongBinaryOperator join) {
            this.identity = identity;
            this.join = join;
        }

        @Override
        void reset() {
            total = identity;
        }

        @Override
        void add(Column elements, int slot) {
            total = join.applyAsLong(total, elements.bits[slot]);
        }

        @Override
        void store(MemorySegment data, DType dtype, long index) {
            Elements.putInteger(data, dtype, index, total);
        }
    }

    /** Carries each addition's rounding error along, so the error does not grow with the length. */
    private static final class CompensatedSum extends Fold {
        private Sum real = Sum.create();
        private Sum imaginary = Sum.create();

        @Override
        void reset() {
            real = Sum.create();
            imaginary = Sum.create();
        }

        @Override
        void add(Column elements, int slot) {
            real.add(elements.real[slot]);
            imaginary.add(elements.imaginary[slot]);
        }

        @Override
        void store(MemorySegment data, DType dtype, long index) {
            Elements.put(data, dtype, index, real.getAsDouble(), imaginary.getAsDouble());
        }
    }

    /** Keeps the exponent apart, so that it overflows only if the result does. */
    private static final class Product extends Fold {
        /** Past this, every mantissa overflows or vanishes. */
        private static final int MAX_EXPONENT = 4096;

        private Complex mantissa = Complex.ONE;
        private long exponent;

        @Override
        void reset() {
            mantissa = Complex.ONE;
            exponent = 0;
        }

        @Override
        void add(Column elements, int slot) {
            Complex factor = normalised(elements.complexAt(slot));
            mantissa = normalised(
                    elements.dtype.isComplex()
                            ? Arithmetic.multiply(mantissa, factor)
                            : Complex.ofCartesian(mantissa.getReal() * factor.getReal(), 0));
        }

        @Override
        void store(MemorySegment data, DType dtype, long index) {
            Complex product = shifted(mantissa, Math.clamp(exponent, -MAX_EXPONENT, MAX_EXPONENT));
            Elements.put(data, dtype, index, product.getReal(), product.getImaginary());
        }

        private Complex normalised(Complex x) {
            double size = Math.max(Math.abs(x.getReal()), Math.abs(x.getImaginary()));
            int excess = size != 0 && Double.isFinite(size) ? Math.getExponent(size) : 0;
            exponent += excess;
            return shifted(x, -excess);
        }

        private static Complex shifted(Complex x, int by) {
            return Complex.ofCartesian(Math.scalb(x.getReal(), by), Math.scalb(x.getImaginary(), by));
        }
    }

    private static final class Best extends Fold {
        private final Column best;
        private final boolean largest;
        private final boolean findsPosition;
        private long seen;
        private long position;

        Best(DType total, Reducer reducer) {
            this.best = new Column(total, 1);
            this.largest = reducer == Reducer.MAX || reducer == Reducer.ARGMAX;
            this.findsPosition = reducer.findsPosition();
        }

        @Override
        void reset() {
            seen = 0;
        }

        @Override
        void add(Column elements, int slot) {
            if (seen == 0
                    || (!best.isNaN(0)
                            && (elements.isNaN(slot)
                                    || (largest
                                            ? elements.isAbove(slot, best, 0)
                                            : best.isAbove(0, elements, slot))))) {
                best.convert(0, elements, slot);
                position = seen;
            }
            seen++;
        }

        @Override
        void store(MemorySegment data, DType dtype, long index) {
            if (findsPosition) {
                Elements.putInteger(data, dtype, index, position);
            } else {
                best.store(0, data, dtype, index);
            }
        }
    }
}
