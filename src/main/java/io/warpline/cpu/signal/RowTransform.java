package io.warpline.cpu.signal;

import io.warpline.cpu.runtime.Apart;
import org.jspecify.annotations.Nullable;
import org.jtransforms.fft.DoubleFFT_1D;
import org.visnow.jlargearrays.ConcurrencyUtils;

/** The tables of one length, and the transforms of rows on the heap. Long and awkward lengths go to JTransforms. */
final class RowTransform {
    /** Short rows are taken together, up to so many points. */
    private static final int GROUP_POINTS = 512;

    static {
        // Rows are the parallelism, and the library's own threads would keep the process alive.
        ConcurrencyUtils.setNumberOfThreads(1);
    }

    /** The forward complex transform. It may overwrite both arrays, and returns the one with the bins. */
    private interface Forward {
        double[] transform(double[] points, double[] spare, int rows);
    }

    /** Of the complex transform. */
    private final int points;

    private final boolean isOwn;
    private final Forward forward;
    private final @Nullable RealRows real;

    RowTransform(int length, boolean isReal) {
        this.points = isReal ? length / 2 : length;
        this.isOwn = Stockham.takes(points);
        this.forward = isOwn ? new Stockham(points)::transform : byLibrary(points);
        this.real = isReal ? new RealRows(length) : null;
    }

    /** The most rows of a call. */
    int group() {
        return isOwn ? Math.max(1, GROUP_POINTS / points) : 1;
    }

    boolean needsSpare() {
        return isOwn || real != null;
    }

    /** It may overwrite both arrays, and returns the one with the results. */
    @SuppressWarnings("ReferenceEquality") // It asks which of the two arrays it was handed back.
    double[] transform(double[] given, double[] spare, int rows, boolean inverse) {
        RealRows rowsOfReals = real;
        if (rowsOfReals == null) {
            if (inverse) {
                reverse(given, rows);
            }
            return forward.transform(given, spare, rows);
        }
        if (inverse) {
            Apart.run(() -> rowsOfReals.pack(given, spare, rows));
            return forward.transform(spare, given, rows);
        }
        double[] packed = forward.transform(given, spare, rows);
        double[] bins = packed == given ? spare : given;
        Apart.run(() -> rowsOfReals.unpack(packed, bins, rows));
        return bins;
    }

    private static Forward byLibrary(int points) {
        DoubleFFT_1D tables = new DoubleFFT_1D(points);
        return (row, _, _) -> {
            tables.complexForward(row);
            return row;
        };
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
