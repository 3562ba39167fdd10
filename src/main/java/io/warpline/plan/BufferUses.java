package io.warpline.plan;

import java.util.List;
import java.util.stream.Stream;

/** Which buffers a plan's primitives take. */
public final class BufferUses {
    private BufferUses() {}

    /** The buffers that a primitive reads or writes. */
    public static List<Buffer> of(Primitive primitive) {
        return switch (primitive) {
            case Primitive.Zero zero -> List.of(zero.target());
            case Primitive.Repeat repeat -> List.of(repeat.target());
            case Primitive.LoopTest test ->
                Stream.of(List.of(test.counter(), test.deadline()), test.values(), test.results())
                        .flatMap(List::stream)
                        .toList();
            case Primitive.Map map -> of(map.formula(), map.target());
            case Primitive.Prefix prefix ->
                Stream.concat(Stream.of(prefix.wanted()), of(prefix.map()).stream())
                        .toList();
            case Primitive.Reduce reduce -> of(reduce.formula(), reduce.target());
            case Primitive.Scan scan ->
                List.of(scan.source().buffer(), scan.target().buffer());
            case Primitive.SegmentSum sum ->
                present(sum.source().buffer(), sum.offsets(), sum.order(), sum.base(), sum.target());
            case Primitive.Histogram histogram -> List.of(histogram.source(), histogram.edges(), histogram.counts());
            case Primitive.BinSums sums -> List.of(sums.keys(), sums.weights(), sums.sums());
            case Primitive.TopK topK -> List.of(topK.source().buffer(), topK.positions());
            case Primitive.Sort sort -> present(sort.source(), sort.elements(), sort.positions());
            case Primitive.Search search -> List.of(search.table(), search.values(), search.target());
            case Primitive.Scatter scatter ->
                List.of(scatter.base(), scatter.indices(), scatter.updates(), scatter.target());
            case Primitive.Compact compact -> List.of(compact.mask(), compact.positions(), compact.counts());
            case Primitive.Median median -> List.of(median.images().buffer(), median.target());
            case Primitive.Recursion filter ->
                List.of(filter.sections(), filter.source(), filter.starts(), filter.target(), filter.ends());
            case Primitive.Polyphase filter ->
                List.of(filter.source().buffer(), filter.taps().buffer(), filter.target());
            case Primitive.SparseProduct product ->
                List.of(
                        product.offsets(),
                        product.firstRows(),
                        product.indices(),
                        product.data().buffer(),
                        product.x().buffer(),
                        product.target());
            case Primitive.TridiagonalSolve solve ->
                List.of(
                        solve.below().buffer(),
                        solve.diagonal().buffer(),
                        solve.above().buffer(),
                        solve.sides().buffer(),
                        solve.target(),
                        solve.statuses());
            case Primitive.Gemm gemm ->
                List.of(gemm.a().buffer(), gemm.b().buffer(), gemm.product().buffer());
            case Primitive.Fft fft -> List.of(fft.source(), fft.target());
            case Primitive.Fused fused ->
                fused.arrays().stream()
                        .filter(array -> !array.equals(Buffer.NONE))
                        .distinct()
                        .toList();
            case Primitive.BlockDct dct -> List.of(dct.source(), dct.target());
            case Primitive.Direct direct ->
                Stream.concat(
                                Stream.concat(direct.inputs().stream(), direct.outputs().stream())
                                        .map(View::buffer),
                                Stream.of(direct.statuses()))
                        .toList();
            case Primitive.Equilibrate scaling ->
                List.of(scaling.matrices().buffer(), scaling.rows(), scaling.columns(), scaling.statuses());
            case Primitive.LuFactor lu -> List.of(lu.matrices().buffer(), lu.pivots(), lu.info());
            case Primitive.LuSolve solve ->
                List.of(solve.factors().buffer(), solve.pivots(), solve.sides().buffer());
            case Primitive.TriangularSolve solve ->
                List.of(solve.triangles().buffer(), solve.sides().buffer());
            case Primitive.Cholesky cholesky -> List.of(cholesky.matrices().buffer(), cholesky.info());
            case Primitive.Qr qr -> List.of(qr.matrices().buffer(), qr.q().buffer());
            case Primitive.Eigh eigh -> List.of(eigh.matrices().buffer(), eigh.values(), eigh.info());
            case Primitive.Eig eig ->
                List.of(eig.matrices().buffer(), eig.values(), eig.vectors().buffer(), eig.info());
            case Primitive.Svd svd ->
                List.of(
                        svd.matrices().buffer(),
                        svd.values(),
                        svd.u().buffer(),
                        svd.vh().buffer(),
                        svd.info());
        };
    }

    private static List<Buffer> of(Formula formula, Buffer target) {
        return Stream.concat(
                        formula.operands().stream().map(View::buffer).filter(value -> !value.equals(Buffer.NONE)),
                        Stream.of(target))
                .toList();
    }

    private static List<Buffer> present(Buffer... buffers) {
        return Stream.of(buffers).filter(buffer -> !buffer.equals(Buffer.NONE)).toList();
    }
}
