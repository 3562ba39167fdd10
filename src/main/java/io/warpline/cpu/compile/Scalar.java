package io.warpline.cpu.compile;

import java.lang.reflect.Method;
import java.util.List;

/** One Java value at one position of a formula: an input, or a function of earlier scalars, which it names by their numbers. */
sealed interface Scalar {
    Class<?> type();

    /** Whether it is the same at every position. */
    boolean isUniform();

    record Given(Input input) implements Scalar {
        @Override
        public Class<?> type() {
            return input.type();
        }

        @Override
        public boolean isUniform() {
            return input.isUniform();
        }
    }

    /** Calls of one {@code group} must be in one loop, because they pass objects or cost less than an array would. */
    record Call(Method function, List<Integer> arguments, int group, boolean isUniform) implements Scalar {
        @Override
        public Class<?> type() {
            return function.getReturnType();
        }
    }
}
