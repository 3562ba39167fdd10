package io.warpline.cpu.compile;

import java.lang.foreign.MemorySegment;

/** What the caller of a {@link Kernel} puts in one of its registers. Operands and constants have their numbers in the formula. */
public sealed interface Input {
    /** Of the register's elements. */
    Class<?> type();

    /** Whether it is the same at every position, so that the register has one element. */
    default boolean isUniform() {
        return false;
    }

    /** The stored words of an operand's elements. Only a complex one has a second {@code part}. */
    record Words(Class<?> type, int operand, int part) implements Input {}

    /** One part of numbers that the caller has computed. */
    record Numbers(Class<?> type, int part) implements Input {}

    /** Where each position lies in an operand. */
    record Offsets(int operand) implements Input {
        @Override
        public Class<?> type() {
            return long.class;
        }
    }

    /** One of the formula's constants. */
    record Constant(int constant) implements Input {
        @Override
        public Class<?> type() {
            return double.class;
        }

        @Override
        public boolean isUniform() {
            return true;
        }
    }

    /** One of the job's own numbers, as a double or a long. */
    record Argument(Class<?> type, int operand, int constant) implements Input {
        @Override
        public boolean isUniform() {
            return true;
        }
    }

    /** All of an operand's buffer, for a lookup. */
    record Memory(int operand) implements Input {
        @Override
        public Class<?> type() {
            return MemorySegment.class;
        }

        @Override
        public boolean isUniform() {
            return true;
        }
    }
}
