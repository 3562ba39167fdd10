package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;

/** Validation that several operations share. */
final class Checks {
    private Checks() {}

    /** An axis of the input {@code x}, counted from the front. */
    static int axis(long axis, View x) {
        if (axis < -x.rank() || axis >= x.rank()) {
            throw Problem.invalid("The axis %d is out of range for the input 'x', of shape %s.", axis, x.shape());
        }
        return Math.floorMod(axis, x.rank());
    }

    static void minRank(String input, View view, int rank) {
        if (view.rank() < rank) {
            throw Problem.invalid(
                    "The input '%s' needs a rank of %d or more, but has shape %s.", input, rank, view.shape());
        }
    }

    /** The batch shape that the matrices {@code a} and {@code b} broadcast to. */
    static Shape batchOf(View a, View b) {
        Shape left = a.batch().shape();
        Shape right = b.batch().shape();
        return left.broadcast(right)
                .orElseThrow(() -> Problem.invalid(
                        "The batch axes of 'a', %s, and of 'b', %s, do not broadcast. Each pair of lengths must be equal, or one of them 1.",
                        left, right));
    }

    /** BLAS and LAPACK count in 32 bits. */
    static int side(String what, long length, int limit) {
        if (length > limit) {
            throw Problem.tooLarge("%s is %d, and the limit is %d.", what, length, limit);
        }
        return (int) length;
    }
}
