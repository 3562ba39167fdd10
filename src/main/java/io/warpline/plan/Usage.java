package io.warpline.plan;

import java.util.List;
import java.util.stream.Stream;

/** Which values a plan's steps take. */
public final class Usage {
    private Usage() {}

    /** The values that a step reads or writes. */
    public static List<Buffer> valuesOf(Primitive step) {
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
            case Primitive.Equilibrate scaling ->
                List.of(scaling.matrices().value(), scaling.rows(), scaling.columns(), scaling.statuses());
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

    private static List<Buffer> valuesOf(Formula formula, Buffer target) {
        return Stream.concat(
                        formula.operands().stream().map(View::value).filter(value -> !value.equals(Buffer.NONE)),
                        Stream.of(target))
                .toList();
    }
}
