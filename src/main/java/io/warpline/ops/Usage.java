package io.warpline.ops;

import io.warpline.tensor.Shape;
import java.util.List;
import java.util.stream.Stream;

/** What a plan's steps take: which values, and roughly how long. */
public final class Usage {
    /** How many bytes a GPU reads, and how many operations it does, while one byte crosses its bus. */
    private static final double DEVICE_BYTES_PER_BYTE = 50;

    private static final double OPERATIONS_PER_BYTE = 500;

    /** Operations for each element and step of a factorisation, counting the time that it leaves the card idle. */
    private static final double DIRECT_OPERATIONS = 10;

    private static final double ITERATIVE_OPERATIONS = 200;

    private static final long OVERHEAD_BYTES = 4 << 10;

    private Usage() {}

    /** The values that a step reads or writes. */
    public static List<Value> valuesOf(Primitive step) {
        return switch (step) {
            case Primitive.Zero zero -> List.of(zero.target());
            case Primitive.Repeat repeat -> List.of(repeat.target());
            case Primitive.Map map -> valuesOf(map.formula(), map.target());
            case Primitive.Reduce reduce -> valuesOf(reduce.formula(), reduce.target());
            case Primitive.Scan scan ->
                List.of(scan.source().value(), scan.target().value());
            case Primitive.SegmentSum sum -> List.of(sum.source().value(), sum.offsets(), sum.target());
            case Primitive.Histogram histogram -> List.of(histogram.source(), histogram.edges(), histogram.counts());
            case Primitive.TopK topK -> List.of(topK.source().value(), topK.positions());
            case Primitive.Median median -> List.of(median.images().value(), median.target());
            case Primitive.Gemm gemm ->
                List.of(gemm.a().value(), gemm.b().value(), gemm.product().value());
            case Primitive.Fft fft -> List.of(fft.source(), fft.target());
            case Primitive.FusedFft fft -> valuesOf(fft.formula(), fft.target());
            case Primitive.BlockDct dct -> List.of(dct.source(), dct.target());
            case Primitive.Direct direct ->
                Stream.concat(
                                Stream.concat(direct.inputs().stream(), direct.outputs().stream())
                                        .map(View::value),
                                Stream.of(direct.statuses()))
                        .toList();
            case Primitive.LuFactor lu -> List.of(lu.matrices().value(), lu.pivots(), lu.info());
            case Primitive.LuSolve solve ->
                List.of(solve.factors().value(), solve.pivots(), solve.sides().value());
            case Primitive.TriangularSolve solve ->
                List.of(solve.triangles().value(), solve.sides().value());
            case Primitive.Cholesky cholesky -> List.of(cholesky.matrices().value(), cholesky.info());
            case Primitive.Qr qr -> List.of(qr.matrices().value(), qr.q().value());
            case Primitive.Eigh eigh -> List.of(eigh.matrices().value(), eigh.values(), eigh.info());
            case Primitive.Eig eig ->
                List.of(eig.matrices().value(), eig.values(), eig.vectors().value(), eig.info());
            case Primitive.Svd svd ->
                List.of(
                        svd.matrices().value(),
                        svd.values(),
                        svd.u().value(),
                        svd.vh().value(),
                        svd.info());
        };
    }

    /** One job's time, as the bytes that could cross a GPU's bus in it. It is good for comparing jobs, to a small factor. */
    public static long costOf(Plan plan) {
        double cost = (double) (OVERHEAD_BYTES + Value.totalBytes(plan.uploads()) + Value.totalBytes(plan.downloads()));
        for (Primitive step : plan.steps()) {
            cost += (double) Value.totalBytes(valuesOf(step)) / DEVICE_BYTES_PER_BYTE
                    + operationsOf(step) / OPERATIONS_PER_BYTE;
        }
        return (long) Math.min(cost, (double) Shape.MAX_ELEMENTS);
    }

    private static double operationsOf(Primitive step) {
        return switch (step) {
            case Primitive.Reduce reduce ->
                DIRECT_OPERATIONS
                        * (double) reduce.target().elementCount()
                        * (double) reduce.reduced().count(1);
            case Primitive.Gemm gemm -> 2.0 * (double) gemm.product().value().elementCount() * gemm.depth();
            case Primitive.Direct direct -> operationsOf(direct);
            case Primitive.LuFactor lu -> DIRECT_OPERATIONS * sweep(lu.matrices());
            case Primitive.LuSolve solve ->
                DIRECT_OPERATIONS
                        * (double) solve.sides().value().elementCount()
                        * solve.factors().rows();
            case Primitive.TriangularSolve solve ->
                DIRECT_OPERATIONS
                        * (double) solve.sides().value().elementCount()
                        * solve.triangles().rows();
            case Primitive.Cholesky cholesky -> DIRECT_OPERATIONS * sweep(cholesky.matrices());
            case Primitive.Qr qr -> DIRECT_OPERATIONS * (sweep(qr.matrices()) + sweep(qr.q()));
            case Primitive.Eigh eigh -> ITERATIVE_OPERATIONS * sweep(eigh.matrices());
            case Primitive.Eig eig -> ITERATIVE_OPERATIONS * sweep(eig.matrices());
            case Primitive.Svd svd -> ITERATIVE_OPERATIONS * sweep(svd.matrices());
            default -> 0;
        };
    }

    private static double operationsOf(Primitive.Direct direct) {
        double elements = (double) direct.a().shape().elementCount();
        return switch (direct.task()) {
            case SOLVE ->
                DIRECT_OPERATIONS
                        * elements
                        * (double) (direct.rows() + direct.inputs().getLast().length(-1));
            case DETERMINANT, CHOLESKY, QR -> DIRECT_OPERATIONS * elements * direct.rows();
            case EIGH_LOWER, EIGH_UPPER, SVD -> ITERATIVE_OPERATIONS * elements * direct.columns();
        };
    }

    private static double sweep(Matrices matrices) {
        return (double) matrices.value().elementCount() * matrices.shorterSide();
    }

    private static List<Value> valuesOf(Formula formula, Value target) {
        return Stream.concat(
                        formula.operands().stream().map(View::value).filter(value -> !value.equals(Value.NONE)),
                        Stream.of(target))
                .toList();
    }
}
