package io.warpline.cpu.signal;

import io.warpline.cpu.runtime.Apart;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.jtransforms.fft.DoubleFFT_1D;
import org.visnow.jlargearrays.ConcurrencyUtils;

/** The tables of one length, and the transforms of rows on the heap. Long and awkward lengths go to JTransforms. */
final class RowTransform {
    /** Short rows are taken together, up to so many points. */
    private static final int GROUP_POINTS = 8192;

    static {
        // Rows are the parallelism, and the library's own threads would keep the process alive.
        ConcurrencyUtils.setNumberOfThreads(1);
    }

    /** The forward complex transform, in place, of rows of pairs of doubles. */
    interface Forward {
        void transform(double[] points, int rows);
    }

    /** Of the complex transform. */
    private final int points;

    private final IntFunction<Forward> forwards;
    private final @Nullable RealRows real;

    RowTransform(int length, boolean isReal) {
        this.points = isReal ? length / 2 : length;
        this.forwards = FourStep.takes(points) ? new FourStep(points)::open : byLibrary(points);
        this.real = isReal ? new RealRows(length) : null;
    }

    /** The most rows that are worth taking together. */
    static int groupOf(long length, boolean isReal) {
        int points = (int) (isReal ? length / 2 : length);
        return FourStep.takes(points) ? Math.max(1, GROUP_POINTS / points) : 1;
    }

    /** One thread's memory for some rows. */
    final class Rows {
        /** The rows go in here. */
        final double[] given;

        private final double[] spare;
        private final Forward forward;

        Rows(int most) {
            this.given = new double[most * 2 * (real == null ? points : points + 1)];
            this.spare = new double[real == null ? 0 : given.length];
            this.forward = forwards.apply(most);
        }

        /** Returns the array that has the results. */
        double[] transform(int count, boolean inverse) {
            RealRows rowsOfReals = real;
            if (rowsOfReals == null) {
                if (inverse) {
                    reverse(given, count);
                }
                forward.transform(given, count);
                return given;
            }
            if (inverse) {
                Apart.run(() -> rowsOfReals.pack(given, spare, count));
                forward.transform(spare, count);
            } else {
                forward.transform(given, count);
                Apart.run(() -> rowsOfReals.unpack(given, spare, count));
            }
            return spare;
        }
    }

    private static IntFunction<Forward> byLibrary(int points) {
        DoubleFFT_1D tables = new DoubleFFT_1D(points);
        return _ -> (row, _) -> tables.complexForward(row);
    }

    /** The inverse transform is the forward one of the points at negative positions. */
    private void reverse(double[] x, int rows) {
        for (int row = 0; row < rows; row++) {
            for (int up = 2 * (row * points + 1), down = 2 * ((row + 1) * points - 1); up < down; up += 2, down -= 2) {
                double re = x[up];
                double im = x[up + 1];
                x[up] = x[down];
                x[up + 1] = x[down + 1];
                x[down] = re;
                x[down + 1] = im;
            }
        }
    }
}
