package io.warpline.wire.json;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.Arrays;
import org.apache.commons.lang3.ArrayUtils;

/** Finds the shape of numbers in nested arrays, and refuses ragged ones. A level counts the arrays around a value. */
public final class Nesting {
    private static final int UNKNOWN = -1;

    /** Of the arrays at each level. It is made once the depth is known. */
    private long[] lengths = ArrayUtils.EMPTY_LONG_ARRAY;

    /** The level of the numbers. */
    private int depth = UNKNOWN;

    public void numberAt(int level) {
        if (depth == UNKNOWN) {
            depth = level;
            lengths = new long[level];
            Arrays.fill(lengths, UNKNOWN);
        } else if (depth != level) {
            throw Problem.invalid(
                    "Its data is ragged: it is nested %d deep in one place and %d in another.", depth, level);
        }
    }

    /** Comes after the array's own elements. */
    public void arrayAt(int level, long length) {
        if (length == 0) {
            numberAt(level + 1);
        }
        if (lengths[level] != UNKNOWN && lengths[level] != length) {
            throw Problem.invalid(
                    "Its data is ragged: along axis %d, one array has length %d and another %d.",
                    level, lengths[level], length);
        }
        lengths[level] = length;
    }

    /** The innermost arrays of a complex dtype are its elements. */
    public Shape shapeAs(DType dtype) {
        boolean pairs = dtype.isComplex() && (depth == 0 || lengths[depth - 1] != 0);
        if (pairs && (depth == 0 || lengths[depth - 1] != 2)) {
            throw Problem.invalid("Its dtype is %s, so each element must be a pair, [re, im].", dtype.label());
        }
        return Shape.of(pairs ? Arrays.copyOf(lengths, depth - 1) : lengths);
    }
}
