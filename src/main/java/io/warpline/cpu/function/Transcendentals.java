package io.warpline.cpu.function;

/** The exponential, logarithmic, circular and hyperbolic operators on real numbers, found by {@link Functions}. */
public final class Transcendentals {
    static final double LN_2 = 0.6931471805599453;
    private static final double LOG2_E = 1.4426950408889634;
    private static final double LOG10_E = 0.4342944819032518;

    /** From here on, 1 is lost beside a number's square. */
    private static final double LARGE = 0x1p28;

    private Transcendentals() {}

    public static double exp(double x) {
        return Math.exp(x);
    }

    @Vectorises(26)
    public static float exp(float x) {
        return Series.exp(x);
    }

    public static double expm1(double x) {
        return Math.expm1(x);
    }

    @Vectorises(36)
    public static float expm1(float x) {
        return (float) Series.expm1(x);
    }

    public static double log(double x) {
        return Math.log(x);
    }

    public static float log(float x) {
        return (float) Series.log(x);
    }

    public static double log1p(double x) {
        return Math.log1p(x);
    }

    public static float log1p(float x) {
        return (float) Series.log1p(x);
    }

    /** Exact for powers of two. */
    public static double log2(double x) {
        double estimate = Math.log(x) * LOG2_E;
        double whole = Math.rint(estimate);
        return Math.abs(estimate - whole) < 0x1p-40 && x == Math.scalb(1.0, (int) whole) ? whole : estimate;
    }

    public static float log2(float x) {
        return (float) (Series.log(x) * LOG2_E);
    }

    public static double log10(double x) {
        return Math.log10(x);
    }

    public static float log10(float x) {
        return (float) (Series.log(x) * LOG10_E);
    }

    public static double sin(double x) {
        return Math.sin(x);
    }

    public static float sin(float x) {
        return (float) Series.sin(x);
    }

    public static double cos(double x) {
        return Math.cos(x);
    }

    public static float cos(float x) {
        return (float) Series.cos(x);
    }

    public static double tan(double x) {
        return Math.tan(x);
    }

    public static float tan(float x) {
        return (float) (Series.sin(x) / Series.cos(x));
    }

    public static double asin(double x) {
        return Math.asin(x);
    }

    public static double acos(double x) {
        return Math.acos(x);
    }

    public static double atan(double x) {
        return Math.atan(x);
    }

    public static double sinh(double x) {
        return Math.sinh(x);
    }

    @Vectorises(42)
    public static float sinh(float x) {
        double grown = Series.expm1(Math.abs(x));
        return Math.signum(x) * (float) ((grown + grown / (grown + 1)) * 0.5);
    }

    public static double cosh(double x) {
        return Math.cosh(x);
    }

    @Vectorises(40)
    public static float cosh(float x) {
        double power = Series.expm1(Math.abs(x)) + 1;
        return (float) ((power + 1 / power) * 0.5);
    }

    public static double tanh(double x) {
        return Math.tanh(x);
    }

    @Vectorises(39)
    public static float tanh(float x) {
        double grown = Series.expm1(x + x);
        return (float) (grown / (grown + 2));
    }

    public static double asinh(double x) {
        double size = Math.abs(x);
        return Math.copySign(
                size > LARGE ? Math.log(size) + LN_2 : Math.log1p(size + x * x / (1 + Math.sqrt(1 + x * x))), x);
    }

    public static double acosh(double x) {
        if (x < 1) {
            return Double.NaN;
        }
        return x > LARGE ? Math.log(x) + LN_2 : Math.log1p(x - 1 + Math.sqrt((x - 1) * (x + 1)));
    }

    public static double atanh(double x) {
        double size = Math.abs(x);
        return size > 1 ? Double.NaN : Math.copySign(Math.log1p(2 * size / (1 - size)) / 2, x);
    }
}
