package io.warpline.cpu.function;

/** Horner's rule with fused multiply-adds, which round as a GPU's do. The coefficients rise in degree. */
final class Polynomials {
    private Polynomials() {}

    static float at(float x, float[] coefficients) {
        float sum = coefficients[coefficients.length - 1];
        for (int degree = coefficients.length - 2; degree >= 0; degree--) {
            sum = Math.fma(sum, x, coefficients[degree]);
        }
        return sum;
    }

    static double at(double x, double[] coefficients) {
        double sum = coefficients[coefficients.length - 1];
        for (int degree = coefficients.length - 2; degree >= 0; degree--) {
            sum = Math.fma(sum, x, coefficients[degree]);
        }
        return sum;
    }
}
