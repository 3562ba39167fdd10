package io.warpline.cuda.codegen;

import io.warpline.graph.SignalOp;
import java.util.ArrayList;
import java.util.List;

/** The passes of a transform. They depend on its length alone, so it rounds alike in every kernel. */
public final class Radices {
    /** A thread holds a butterfly's points in registers. */
    private static final int LARGEST = 16;

    private Radices() {}

    /** The complex points of a transform. A real row of even length is taken as half as many. */
    public static long pointsOf(SignalOp.Transform transform) {
        return transform.sides() == SignalOp.Sides.COMPLEX ? transform.length() : transform.length() / 2;
    }

    /** The fewest, and as even as can be. An inverse goes the other way round, so it starts where the forward transform ends. */
    public static List<Integer> of(SignalOp.Transform transform) {
        int points = (int) pointsOf(transform);
        for (int passes = 0; ; passes++) {
            for (int most = 2; most <= LARGEST; most++) {
                List<Integer> radices = new ArrayList<>();
                if (split(points, passes, most, radices)) {
                    return transform.inverse() ? radices : radices.reversed();
                }
            }
        }
    }

    /** Adds them, least first, if there are any. */
    private static boolean split(int points, int passes, int most, List<Integer> radices) {
        for (int radix = most; passes > 0 && radix > 1; radix--) {
            if (points % radix == 0 && split(points / radix, passes - 1, radix, radices)) {
                return radices.add(radix);
            }
        }
        return passes == 0 && points == 1;
    }
}
