package io.warpline.work;

/**
 * How fast a kind of device works. The figures are round ones for an H100 and for server cores, which {@code bench/estimates.py} checks.
 *
 * @param busBytes per nanosecond, between the host and the device
 * @param memoryBytes per nanosecond, within the device
 * @param elementOperations per nanosecond, in formulas and other loops over elements
 * @param productOperations per nanosecond, in a product of large float32 matrices
 */
record Speeds(
        double busBytes,
        double memoryBytes,
        double elementOperations,
        double productOperations,
        Factoring factoring,
        Weights weights) {

    /** The operations that a factorisation does in a nanosecond. Larger matrices keep the device busier. */
    record Factoring(double least, double perOrder, double most) {
        double at(double order) {
            return Math.min(most, Math.max(least, perOrder * order));
        }
    }

    /**
     * What costs more or less than a plain operation.
     *
     * @param doubles an operation in double precision
     * @param halves one in a product of float16 or TF32
     * @param function such as the exponential
     * @param scalar an operation in a loop that is no formula, such as a transform or a histogram
     * @param ranking an element of {@code topk}
     * @param eigh against an elimination of the same matrix, as are {@code svd} and {@code eig}
     * @param matrixNanos the call that each matrix takes
     */
    record Weights(
            double doubles,
            double halves,
            double function,
            double scalar,
            double ranking,
            double eigh,
            double svd,
            double eig,
            double matrixNanos) {}

    static Speeds ofGpu(int multiprocessors, boolean hasFastDoubles) {
        double size = multiprocessors / 132.0;
        return new Speeds(
                25,
                2000 * size,
                25_000 * size,
                50_000 * size,
                new Factoring(2500 * size, 20 * size, 40_000 * size),
                new Weights(hasFastDoubles ? 1.5 : 16, 0.15, 20, 1, 1000, 20, 150, 500, 0));
    }

    /** A few cores use up the memory's bandwidth. Only formulas and products are vectorised. */
    static Speeds ofCpu(int cores) {
        return new Speeds(
                5,
                10.0 * Math.min(cores, 4),
                10.0 * cores,
                50.0 * cores,
                new Factoring(1.5 * cores, 0.15, 50.0 * cores),
                new Weights(1.5, 1, 32, 10, 200, 8, 20, 50, 200.0 / cores));
    }
}
