package io.warpline.cpu.signal;

/** Tables of the roots of unity. */
final class Roots {
    private Roots() {}

    /** The first {@code count} powers of exp(-2 pi i / length), as pairs of parts. Those on an axis are exact. */
    static double[] of(int length, int count) {
        double[] roots = new double[2 * count];
        for (int power = 0; power < count; power++) {
            long quarters = Math.round(4.0 * power / length);
            double rest = Math.PI / 2 * (double) (4L * power - quarters * length) / length;
            double cos = Math.cos(rest);
            double sin = Math.sin(rest);
            double sign = quarters % 4 < 2 ? 1 : -1;
            roots[2 * power] = sign * (quarters % 2 == 0 ? cos : -sin);
            roots[2 * power + 1] = -sign * (quarters % 2 == 0 ? sin : cos);
        }
        return roots;
    }
}
