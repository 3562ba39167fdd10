package io.warpline.cpu.function;

/** The error function and its complement, found by {@link Functions}. The polynomials are truncated Chebyshev series. */
public final class ErrorFunctions {
    /** erf(x) / x up to 1, in the square of x. */
    private static final double[] NEAR = {
        1.1283791670955126,
        -3.7612638903183543e-1,
        1.128379167094513e-1,
        -2.6866170643256995e-2,
        5.223977607269946e-3,
        -8.548325982543225e-4,
        1.2055295112667001e-4,
        -1.4924740785377576e-5,
        1.6447471190594618e-6,
        -1.6208829856810202e-7,
        1.3721520406351094e-8,
        -7.798543850549947e-10
    };

    /** (1 + 2 x) exp(x^2) erfc(x) from 1/2 on, in (x - 4) / (x + 4), after Shepherd and Laframboise (1981). */
    private static final double[] FAR = {
        1.2329951186255526,
        -1.3962111684056253e-1,
        1.5379652102618942e-2,
        6.809705425469237e-2,
        -1.0103906603624849e-1,
        9.37328349983771e-2,
        -6.633036581373383e-2,
        3.7167515536670644e-2,
        -1.6197734036726776e-2,
        5.031969989781338e-3,
        -7.577734593467061e-4,
        -1.9925679305118896e-4,
        1.5062253991419101e-4,
        -2.4398703037741785e-5,
        -1.122484808296712e-5,
        5.708016503141307e-6,
        2.9973822113030534e-7,
        -8.217017419573221e-7,
        6.686966046008695e-8,
        1.0502172995421596e-7,
        -1.2167685507720441e-8,
        -1.0259761788226157e-8
    };

    /** The complement of this underflows. */
    private static final double LARGE = 28;

    private ErrorFunctions() {}

    public static double erf(double x) {
        return Math.abs(x) < 1 ? x * Polynomials.at(x * x, NEAR) : Math.copySign(1 - tail(Math.abs(x)), x);
    }

    public static double erfc(double x) {
        return x < 0.5 ? 1 - erf(x) : tail(x);
    }

    /** The exponential would magnify the rounding of the square, so that is put back. */
    private static double tail(double positive) {
        double x = Math.min(positive, LARGE);
        double square = x * x;
        double scaled = Polynomials.at((x - 4) / (x + 4), FAR) / (1 + 2 * x);
        return Math.fma(-scaled, Math.fma(x, x, -square), scaled) * Math.exp(-square);
    }
}
