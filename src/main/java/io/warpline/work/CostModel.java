package io.warpline.work;

import io.warpline.plan.Buffer;
import io.warpline.plan.BufferUses;
import io.warpline.plan.Formula;
import io.warpline.plan.Matrices;
import io.warpline.plan.Operator;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.Term;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;

/** Estimates from shapes alone how long one job's primitives take on a device that they have to themselves. */
public final class CostModel {

    /** The GPU by which jobs are compared when they are placed and split. */
    public static final CostModel H100 = ofGpu(132, true);

    /** What a kernel with nothing to do takes. */
    public static final double KERNEL_NANOS = 3000;

    private static final long OVERHEAD_BYTES = 4 << 10;

    /** The operations that reading or writing an element takes, with finding it. */
    private static final double ACCESS = 2;

    private static final long CACHE_BYTES = 4 << 20;
    private static final double LINE_BYTES = 64;

    private static final double FOLD = 3;
    private static final double TALLY = 10;
    private static final double COMPLEX = 4;

    /** Bluestein's method does three transforms of twice the length or more. */
    private static final double AWKWARD_TRANSFORM = 6;

    private final Speeds speeds;
    private final Speeds.Weights weights;

    private CostModel(Speeds speeds) {
        this.speeds = speeds;
        this.weights = speeds.weights();
    }

    public static CostModel ofGpu(int multiprocessors, boolean hasFastDoubles) {
        return new CostModel(Speeds.ofGpu(multiprocessors, hasFastDoubles));
    }

    public static CostModel ofCpu(int cores) {
        return new CostModel(Speeds.ofCpu(cores));
    }

    /** One job's time, as the bytes that could cross the bus in it, so that it can be weighed against moving a tensor. */
    public long costOf(Plan plan) {
        double nanos = transferNanosOf(plan);
        for (int index = 0; index < plan.instructions().size(); index++) {
            nanos += nanosOf(plan.instructions().get(index).primitive())
                    * plan.loops().mostRunsOf(index);
        }
        return (long) Math.min(nanos * speeds.busBytes(), (double) Shape.MAX_ELEMENTS);
    }

    /** Of the uploads and downloads. */
    public double transferNanosOf(Plan plan) {
        return (double) (OVERHEAD_BYTES + Buffer.totalBytes(plan.uploads()) + Buffer.totalBytes(plan.downloads()))
                / speeds.busBytes();
    }

    /** An operator's time for one element, as the bytes that the device's memory could move in it. */
    public double bytesOf(Operator operator, DType arguments) {
        return each(1, operationsOf(operator, arguments)) * speeds.memoryBytes();
    }

    /** The same for starting one more kernel. */
    public double kernelBytes() {
        return KERNEL_NANOS * speeds.memoryBytes();
    }

    public double nanosOf(Primitive primitive) {
        return bytesOf(primitive) / speeds.memoryBytes() + computeNanosOf(primitive);
    }

    private double computeNanosOf(Primitive primitive) {
        return switch (primitive) {
            case Primitive.Zero _, Primitive.Repeat _, Primitive.LoopTest _ -> 0;
            case Primitive.Map map -> each(map.nest().count(1), operationsOf(map.formula()) + ACCESS);
            case Primitive.Prefix prefix -> computeNanosOf(prefix.map());
            case Primitive.Reduce reduce -> each(positionsOf(reduce), operationsOf(reduce.formula()) + FOLD);
            case Primitive.Scan scan -> eachAlone(scan.source().shape().elementCount(), TALLY);
            case Primitive.SegmentSum sum ->
                eachAlone(sum.source().shape().elementCount() + sum.target().elementCount(), TALLY);
            case Primitive.Histogram histogram ->
                eachAlone(
                        histogram.source().elementCount(),
                        TALLY + ACCESS * doublings(histogram.edges().elementCount()));
            case Primitive.BinSums sums -> eachAlone(sums.keys().elementCount(), TALLY);
            case Primitive.TopK topK -> each(topK.source().shape().elementCount(), weights.ranking());
            case Primitive.Sort sort -> sorting(sort);
            case Primitive.Search search -> search(search);
            case Primitive.Scatter scatter ->
                eachAlone(scatter.lines() * scatter.count(), TALLY) + misses(scatter.lines() * scatter.count());
            case Primitive.Compact compact -> eachAlone(compact.mask().elementCount(), ACCESS);
            case Primitive.Median median ->
                eachAlone(median.target().elementCount(), TALLY * median.size() * median.size());
            case Primitive.Recursion filter ->
                products(
                        filter.target().elementCount(),
                        (double) filter.sections().elementCount(),
                        filter.sections().dtype());
            case Primitive.Polyphase filter ->
                products(
                        filter.target().elementCount(),
                        ACCESS * (double) filter.terms(),
                        filter.target().dtype());
            case Primitive.SparseProduct product ->
                products(
                        product.target().elementCount(),
                        2 * ACCESS * (double) product.indices().elementCount() / (double) product.rows(),
                        product.target().dtype());
            case Primitive.TridiagonalSolve solve ->
                products(
                        solve.target().elementCount(), 2 * TALLY, solve.target().dtype());
            case Primitive.Fft fft ->
                transform(Math.max(fft.source().elementCount(), fft.target().elementCount()), fft.length());
            case Primitive.Fused fused ->
                each(fused.items().count(1), fused.code().operations());
            case Primitive.BlockDct dct -> each(dct.source().elementCount(), 2 * Primitive.BlockDct.SIDE);
            case Primitive.Gemm gemm -> product(gemm);
            case Primitive.Direct direct -> direct(direct);
            case Primitive.Equilibrate scaling ->
                eachAlone(scaling.matrices().buffer().elementCount(), 2 * ACCESS);
            case Primitive.LuFactor lu -> factoring(lu.matrices(), 1);
            case Primitive.LuSolve solve -> substitution(solve.factors(), solve.sides(), 2);
            case Primitive.TriangularSolve solve -> substitution(solve.triangles(), solve.sides(), 1);
            case Primitive.Cholesky cholesky -> factoring(cholesky.matrices(), 0.5);
            case Primitive.Qr qr -> factoring(qr.matrices(), 4) + basis(qr.q(), qr.matrices());
            case Primitive.Eigh eigh -> factoring(eigh.matrices(), weights.eigh());
            case Primitive.Eig eig -> factoring(eig.matrices(), weights.eig());
            case Primitive.Svd svd -> factoring(svd.matrices(), weights.svd()) + basis(svd.u(), svd.matrices());
        };
    }

    /** A formula may read a small part of a large tensor. */
    private static double bytesOf(Primitive primitive) {
        return switch (primitive) {
            case Primitive.Map map ->
                bytesOf(map.formula(), map.nest().count(1))
                        + bytesOf(map.target(), map.nest().count(1));
            case Primitive.Prefix prefix -> bytesOf(prefix.map());
            case Primitive.Reduce reduce ->
                bytesOf(reduce.formula(), positionsOf(reduce))
                        + (double) reduce.target().sizeBytes();
            // It copies only once, however often it runs.
            case Primitive.LoopTest test -> (double) test.counter().sizeBytes();
            default -> (double) Buffer.totalBytes(BufferUses.of(primitive));
        };
    }

    private static double bytesOf(Formula formula, long positions) {
        return formula.operands().stream()
                .mapToDouble(operand -> bytesOf(operand.buffer(), positions))
                .sum();
    }

    private static double bytesOf(Buffer buffer, long positions) {
        return (double) Math.min(buffer.elementCount(), positions)
                * buffer.dtype().sizeBytes();
    }

    private static long positionsOf(Primitive.Reduce reduce) {
        return Math.multiplyExact(
                reduce.target().elementCount(), reduce.reduced().count(1));
    }

    private double operationsOf(Formula formula) {
        double operations = 0;
        for (Term term : formula.terms()) {
            operations += switch (term) {
                case Term.Constant _, Term.Argument _ -> 0;
                case Term.Load _, Term.Position _ -> ACCESS;
                case Term.Lookup _ -> 2 * ACCESS;
                case Term.Apply apply ->
                    operationsOf(
                            apply.operator(),
                            formula.terms().get(apply.arguments().getLast()).dtype());
            };
        }
        return operations;
    }

    private double operationsOf(Operator operator, DType arguments) {
        return operator.operations(arguments, weights.function())
                * (arguments.realPart() == DType.FLOAT64 ? weights.doubles() : 1);
    }

    private double each(long elements, double operations) {
        return (double) elements * operations / speeds.elementOperations();
    }

    /** The same in a loop that is no formula. */
    private double eachAlone(long elements, double operations) {
        return each(elements, operations * weights.scalar());
    }

    /** The same for operations whose time grows with the dtype, as that of a product does. */
    private double products(long elements, double operations, DType dtype) {
        return eachAlone(elements, operations * weightOf(dtype));
    }

    /** Each byte of the keys, or each few doublings of a short line, takes about three passes over the data. */
    private double sorting(Primitive.Sort sort) {
        double rounds = Math.min(sort.source().dtype().sizeBytes(), doublings(sort.length()) / 2.0);
        double moved = (double) (sort.source().sizeBytes() + sort.positions().sizeBytes());
        return rounds
                * (3 * moved / speeds.memoryBytes() + eachAlone(sort.source().elementCount(), ACCESS));
    }

    private double search(Primitive.Search search) {
        long values = search.values().elementCount();
        return eachAlone(values, ACCESS * (search.steps() + 1))
                + misses(values) * doublings(search.table().sizeBytes() / CACHE_BYTES);
    }

    /** Accesses that each fetch a line of the cache from memory. */
    private double misses(long count) {
        return (double) count * LINE_BYTES / speeds.memoryBytes();
    }

    private double transform(long points, long length) {
        return eachAlone(
                points,
                (2 * ACCESS + doublings(length)) * (Primitive.Fft.hasOnlySmallFactors(length) ? 1 : AWKWARD_TRANSFORM));
    }

    private double product(Primitive.Gemm gemm) {
        DType dtype = gemm.a().dtype();
        boolean isHalved = dtype == DType.FLOAT16 || (gemm.allowTf32() && dtype.realPart() == DType.FLOAT32);
        double operations =
                2.0 * gemm.rows() * gemm.depth() * gemm.columns() * weightOf(dtype) * (isHalved ? weights.halves() : 1);
        return (double) gemm.nest().count(1) * (weights.matrixNanos() + operations / speeds.productOperations());
    }

    private double direct(Primitive.Direct direct) {
        double weight = switch (direct.task()) {
            case SOLVE -> 1 + 2.0 * (double) direct.inputs().getLast().length(-1) / direct.rows();
            case DETERMINANT -> 1;
            case CHOLESKY -> 0.5;
            case QR -> 8;
            case EIGH_LOWER, EIGH_UPPER, SVD -> weights.eigh();
        };
        int order = Math.min(direct.rows(), direct.columns());
        return sweeps(
                direct.statuses().elementCount(),
                weight * direct.rows() * direct.columns(),
                order,
                direct.a().dtype());
    }

    private double factoring(Matrices matrices, double weight) {
        return sweeps(
                matrices.count(), weight * (double) matrices.elementsEach(), matrices.shorterSide(), matrices.dtype());
    }

    /** Forming Q or U applies each of the matrix's reflections to it. */
    private double basis(Matrices basis, Matrices matrices) {
        return sweeps(matrices.count(), 4 * (double) basis.elementsEach(), matrices.shorterSide(), matrices.dtype());
    }

    private double substitution(Matrices factors, Matrices sides, int triangles) {
        return sweeps(factors.count(), triangles * (double) sides.elementsEach(), factors.rows(), factors.dtype());
    }

    /** For {@code count} matrices, each of which takes {@code order} sweeps of so many operations. */
    private double sweeps(long count, double operations, int order, DType dtype) {
        return (double) count
                * (weights.matrixNanos()
                        + operations
                                * order
                                * weightOf(dtype)
                                / speeds.factoring().at(order));
    }

    private double weightOf(DType dtype) {
        return (dtype.realPart() == DType.FLOAT64 ? weights.doubles() : 1) * (dtype.isComplex() ? COMPLEX : 1);
    }

    private static int doublings(long count) {
        return Long.SIZE - Long.numberOfLeadingZeros(count);
    }
}
