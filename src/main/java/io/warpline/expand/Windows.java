package io.warpline.expand;

import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;

/**
 * The windows of {@code scipy.signal}, as float64 nodes. Each is a function of the distance from the middle, so its two halves have
 * the same bits.
 */
public final class Windows {
    public enum Kind {
        BARTHANN,
        BARTLETT,
        BLACKMAN,
        BLACKMANHARRIS,
        BOHMAN,
        BOXCAR,
        COSINE,
        FLATTOP,
        GAUSSIAN("std"),
        GENERAL_GAUSSIAN("p", "sig"),
        GENERAL_HAMMING("alpha"),
        HAMMING,
        HANN,
        KAISER("beta"),
        LANCZOS,
        NUTTALL,
        PARZEN,
        TRIANG,
        TUKEY("alpha");

        @SuppressWarnings("ImmutableEnumChecker")
        private final List<String> parameters;

        Kind(String... parameters) {
            this.parameters = List.of(parameters);
        }

        /** The names of the numbers that shape it. */
        public List<String> parameters() {
            return parameters;
        }
    }

    /** Bounds the work of {@link #scaledBessel}. SciPy's Kaiser window overflows a little above it. */
    public static final double MAX_KAISER_BETA = 700;

    private Windows() {}

    /** A window for the analysis of spectra: the symmetric one of one more sample, without its last. */
    public static Node periodic(GraphBuilder graph, Kind kind, List<Double> parameters, long length) {
        return symmetric(graph, kind, parameters, length > 1 ? length + 1 : length)
                .slice(0, 0, length);
    }

    /** A window for the design of filters. */
    public static Node symmetric(GraphBuilder graph, Kind kind, List<Double> parameters, long length) {
        Node one = graph.constant(DType.FLOAT64, 1);
        if (length <= 1) {
            return one.broadcastTo(Shape.of(length));
        }
        double half = (length - 1.0) / 2;
        Node distance = graph.iota(length).as(DType.FLOAT64).plus(-half).abs();
        // From 0 in the middle to 1 at both ends.
        Node x = over(distance, half);
        return switch (kind) {
            case BARTHANN -> cosines(x, 0.62, 0.38).minus(x.scaled(0.24));
            case BARTLETT -> one.minus(x);
            case BLACKMAN -> cosines(x, 0.42, 0.5, 0.08);
            case BLACKMANHARRIS -> cosines(x, 0.35875, 0.48829, 0.14128, 0.01168);
            case BOHMAN ->
                one.minus(x)
                        .times(cosine(x, 1))
                        .plus(over(x.scaled(Math.PI).apply(Operator.SIN), Math.PI))
                        .where(x.lessThan(1), 0);
            case BOXCAR -> one.broadcastTo(Shape.of(length));
            case COSINE -> cosine(over(distance, (double) length), 1);
            case FLATTOP -> cosines(x, 0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368);
            case GAUSSIAN -> bell(over(distance, parameters.getFirst()).squaredMagnitude());
            case GENERAL_GAUSSIAN ->
                bell(over(distance, parameters.getLast())
                        .abs()
                        .apply(Operator.POWER, one.number(2 * parameters.getFirst())));
            case GENERAL_HAMMING -> cosines(x, parameters.getFirst(), 1 - parameters.getFirst());
            case HAMMING -> cosines(x, 0.54, 1 - 0.54);
            case HANN -> cosines(x, 0.5, 0.5);
            case KAISER -> kaiser(x, Math.abs(parameters.getFirst()));
            case LANCZOS ->
                x.scaled(Math.PI)
                        .apply(Operator.SIN)
                        .dividedBy(x.scaled(Math.PI))
                        .where(x, 1);
            case NUTTALL -> cosines(x, 0.3635819, 0.4891775, 0.1365995, 0.0106411);
            case PARZEN -> parzen(over(distance, length / 2.0));
            case TRIANG -> one.minus(over(distance, (double) Math.ceilDiv(length, 2)));
            case TUKEY -> tukey(x, Math.min(parameters.getFirst(), 1));
        };
    }

    private static Node over(Node x, double divisor) {
        return x.dividedBy(x.number(divisor));
    }

    private static Node cosine(Node x, int halfTurns) {
        return x.scaled(halfTurns * Math.PI).apply(Operator.COS);
    }

    private static Node cosines(Node x, double... weights) {
        Node sum = x.number(weights[0]);
        for (int term = 1; term < weights.length; term++) {
            sum = sum.plus(cosine(x, term).scaled(weights[term]));
        }
        return sum;
    }

    private static Node bell(Node power) {
        return power.scaled(-0.5).apply(Operator.EXP);
    }

    private static Node parzen(Node x) {
        Node rest = x.number(1).minus(x);
        return x.greaterThan(0.5)
                .choose(
                        rest.times(rest).times(rest).scaled(2),
                        x.times(x).times(rest).scaled(-6).plus(1));
    }

    /** Flat, but for the {@code tapered} share of its length. */
    private static Node tukey(Node x, double tapered) {
        return tapered <= 0
                ? x.number(1).broadcastTo(x.shape())
                : cosines(over(x.plus(-1), tapered).plus(1).clamped(0, 1), 0.5, 0.5);
    }

    private static Node kaiser(Node x, double beta) {
        Node argument = x.number(1).minus(x.times(x)).apply(Operator.SQRT).scaled(beta);
        return scaledBessel(argument, beta).dividedBy(scaledBessel(x.number(beta), beta));
    }

    /**
     * The Bessel function I0 over e to the {@code most}, times a factor that depends on {@code most} alone. I0(z) is the mean of
     * exp(z cos t) over half a turn, and the error of that mean over n even steps falls as exp(-2 n^2 / z).
     */
    private static Node scaledBessel(Node z, double most) {
        long steps = 8 + Math.round(5 * Math.sqrt(most));
        Node t = over(z.graph().iota(steps).as(DType.FLOAT64).plus(0.5), (double) steps);
        return z.expand(-1)
                .times(cosine(t, 1))
                .plus(-most)
                .apply(Operator.EXP)
                .reduceLast(Reducer.SUM, 1, DType.FLOAT64);
    }
}
