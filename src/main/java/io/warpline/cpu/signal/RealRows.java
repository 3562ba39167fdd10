package io.warpline.cpu.signal;

/**
 * Makes a real transform from a complex one of half the length, whose points are pairs of samples. That one gives the sum of the
 * transforms of the even and the odd samples, and each two opposite bins of it give two of the real transform.
 */
final class RealRows {
    /** The doubles of a row of samples. A row of bins has two more. */
    private final int length;

    private final double[] roots;

    RealRows(int length) {
        this.length = length;
        this.roots = Roots.of(length, length / 4 + 1);
    }

    /** From the complex transform of some rows of samples to their bins. */
    void unpack(double[] packed, double[] bins, int rows) {
        for (int row = 0; row < rows; row++) {
            int in = row * length;
            int out = row * (length + 2);
            bins[out] = packed[in] + packed[in + 1];
            bins[out + 1] = 0;
            bins[out + length] = packed[in] - packed[in + 1];
            bins[out + length + 1] = 0;
            for (int bin = 2; 2 * bin <= length; bin += 2) {
                cross(packed, in, bins, out, bin, 0.5, 1);
            }
        }
    }

    /** From bins to the points whose forward complex transform is their samples. */
    void pack(double[] bins, double[] packed, int rows) {
        for (int row = 0; row < rows; row++) {
            int in = row * (length + 2);
            int out = row * length;
            packed[out] = bins[in] + bins[in + length];
            packed[out + 1] = bins[in] - bins[in + length];
            for (int bin = 2; 2 * bin <= length; bin += 2) {
                cross(bins, in, packed, out, bin, 1, -1);
            }
        }
    }

    /** With a {@code direction} of -1 the two results also change places, which makes the forward transform an inverse one. */
    private void cross(double[] x, int in, double[] y, int out, int bin, double scale, int direction) {
        double re = scale * x[in + bin];
        double im = scale * x[in + bin + 1];
        double oppositeRe = scale * x[in + length - bin];
        double oppositeIm = scale * x[in + length - bin + 1];
        double cos = direction * roots[bin];
        double sin = roots[bin + 1];
        double oddRe = (im + oppositeIm) * cos + (re - oppositeRe) * sin;
        double oddIm = (im + oppositeIm) * sin - (re - oppositeRe) * cos;
        int middle = out + length / 2;
        int distance = direction * (length / 2 - bin);
        y[middle - distance] = (re + oppositeRe) + oddRe;
        y[middle - distance + 1] = (im - oppositeIm) + oddIm;
        y[middle + distance] = (re + oppositeRe) - oddRe;
        y[middle + distance + 1] = oddIm - (im - oppositeIm);
    }
}
