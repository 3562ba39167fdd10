package io.warpline.plan;

import io.warpline.tensor.DType;
import java.util.List;

/** One line of a {@link Formula}. It names operands, constants and earlier terms by their places in the formula's lists. */
public sealed interface Term {
    DType dtype();

    /** The terms that it reads. */
    default List<Integer> arguments() {
        return List.of();
    }

    /** An operand's element. */
    record Load(DType dtype, int operand) implements Term {}

    /** The offset of an operand that has no memory, which is how an element learns its own index. */
    record Position(int operand) implements Term {
        @Override
        public DType dtype() {
            return DType.INT64;
        }
    }

    /** A constant that every job of the plan shares, converted to the dtype. */
    record Constant(DType dtype, int constant) implements Term {}

    /**
     * One of a job's own numbers, from an operand that is a table of 64-bit words. A floating-point number lies there as a float64,
     * which the dtype holds exactly, and an integer as itself.
     *
     * @param constant says how many words it lies past the operand's offset
     */
    record Argument(DType dtype, int operand, int constant) implements Term {}

    /**
     * The element that lies so many strides from an operand's offset, or 0 if the index is out of range.
     *
     * @param constant holds the length of the axis, and the next one its stride
     * @param index an int64 term
     */
    record Lookup(DType dtype, int operand, int constant, int index) implements Term {
        @Override
        public List<Integer> arguments() {
            return List.of(index);
        }
    }

    /** An operator's result, rounded to the dtype. */
    record Apply(DType dtype, Operator operator, List<Integer> arguments) implements Term {}
}
