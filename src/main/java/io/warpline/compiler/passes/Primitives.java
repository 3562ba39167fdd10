package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Fusion;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.LoopOp;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.OrderOp;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.SignalOp;
import io.warpline.graph.StructuredOp;
import io.warpline.plan.Buffer;
import io.warpline.plan.Formula;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The primitives that run each kind of kernel. */
final class Primitives {
    private Primitives() {}

    /**
     * For a kernel whose results are not all empty.
     *
     * @param formulas of the inputs that it reads so
     * @param inputs the others
     */
    static List<Primitive> of(Node node, List<FormulaBuilder> formulas, List<View> inputs, List<View> results) {
        View target = results.getFirst();
        return switch (node.op()) {
            case ArrayOp.Store _, LoopOp.Enter _, LoopOp.Carried _ ->
                List.of(assign(formulas.getFirst().build(node.dtype()), target));
            case ArrayOp.Prefix(int axis) ->
                List.of(new Primitive.Prefix(
                        assign(formulas.getFirst().build(node.dtype()), target),
                        inputs.getFirst().buffer(),
                        node.shape().with(axis, 1).elementCount()));
            case ArrayOp.Concat(int axis) -> concat(node, axis, formulas, target);
            case ReduceOp.Reduce reduce ->
                List.of(reduce(
                        reduce.reducer(),
                        reduce.axes(),
                        formulas.getFirst()
                                .build(reduce.reducer().totalDtype(node.input(0).dtype())),
                        target.buffer()));
            case ReduceOp.Violation _ ->
                List.of(reduce(
                        Reducer.MAX,
                        node.input(0).axes(),
                        formulas.getFirst()
                                .build(Reducer.MAX.totalDtype(node.input(0).dtype())),
                        target.buffer()));
            case ReduceOp.Scan scan ->
                List.of(new Primitive.Scan(
                        scan.reducer(), inputs.getFirst().moveAxis(scan.axis(), -1), target.moveAxis(scan.axis(), -1)));
            case ReduceOp.SegmentSum sum -> List.of(segmentSum(sum.axis(), inputs, target));
            case ReduceOp.Histogram _ ->
                Stream.<Primitive>of(
                                new Primitive.Zero(target.buffer()),
                                new Primitive.Histogram(
                                        inputs.getFirst().buffer(),
                                        inputs.getLast().buffer(),
                                        target.buffer()))
                        .limit(node.input(0).isEmpty() ? 1 : 2)
                        .toList();
            case ReduceOp.BinSums sums ->
                List.of(new Primitive.BinSums(
                        inputs.getFirst().buffer(), inputs.getLast().buffer(), sums.parts(), target.buffer()));
            case ReduceOp.TopK topK ->
                List.of(new Primitive.TopK(inputs.getFirst(), topK.k(), topK.largest(), target.buffer()));
            case OrderOp order -> List.of(ordering(order, inputs, results));
            case SignalOp.Fft fft ->
                List.of(new Primitive.Fft(inputs.getFirst().buffer(), target.buffer(), fft.length(), fft.inverse()));
            case Fusion fusion -> List.of(fusion.primitiveOf(inputs, results));
            case SignalOp.BlockDct dct ->
                List.of(new Primitive.BlockDct(inputs.getFirst().buffer(), dct.basis(), target.buffer()));
            case SignalOp.Median median ->
                List.of(new Primitive.Median(inputs.getFirst(), median.size(), target.buffer()));
            case SignalOp.Recursion _ -> List.of(recursion(inputs, results));
            case SignalOp.Polyphase filter ->
                List.of(new Primitive.Polyphase(
                        linesOf(inputs.getFirst(), target.dropLast(1).shape()),
                        linesOf(inputs.getLast(), target.dropLast(1).shape()),
                        filter.up(),
                        filter.down(),
                        filter.first(),
                        target.buffer()));
            case StructuredOp structured -> List.of(structured(structured, inputs, results));
            case Matmul matmul -> List.of(gemm(inputs.getFirst(), inputs.getLast(), target, matmul.allowTf32()));
            case Decomposition direct ->
                List.of(new Primitive.Direct(
                        direct.task(),
                        inputs.stream()
                                .map(input ->
                                        input.broadcastBatch(results.getLast().shape()))
                                .toList(),
                        results.subList(0, results.size() - 1),
                        results.getLast().buffer()));
            case LibraryOp routine ->
                target.isEmpty()
                        ? results.stream()
                                .filter(result -> !result.isEmpty())
                                .<Primitive>map(result -> new Primitive.Zero(result.buffer()))
                                .toList()
                        : List.of(libraryCall(routine, inputs, results));
            default -> throw new IllegalStateException("No rewrite has expanded " + node.op());
        };
    }

    static Primitive.Map assign(Formula formula, View target) {
        return new Primitive.Map(
                formula,
                LoopNest.overJobs(Stream.concat(formula.operands().stream(), Stream.of(target))
                        .toArray(View[]::new)),
                target.buffer());
    }

    /** One that does the work of a whole map and then that of a kernel's primitive, or null if there is none. */
    static @Nullable Primitive join(Primitive.Map first, Node kernel, Primitive second) {
        if (second instanceof Primitive.Map map && !(kernel.op() instanceof ArrayOp.Concat)) {
            Formula both = JoinedFormula.of(first, map.formula(), map.target());
            return both == null
                    ? null
                    : assign(
                            both,
                            View.dense(map.target(), both.operands().getFirst().shape()));
        }
        if (second instanceof Primitive.Reduce fold && kernel.op() instanceof ReduceOp.Reduce reduce) {
            Formula both = JoinedFormula.of(first, fold.formula(), fold.target());
            return both == null ? null : reduce(fold.reducer(), reduce.axes(), both, fold.target());
        }
        return null;
    }

    private static List<Primitive> concat(Node node, int axis, List<FormulaBuilder> formulas, View target) {
        List<Primitive> parts = new ArrayList<>();
        long start = 0;
        for (Node input : node.inputs()) {
            parts.add(assign(
                    formulas.get(parts.size()).build(node.dtype()), target.slice(axis, start, input.length(axis))));
            start += input.length(axis);
        }
        return parts;
    }

    /** The folded axes go in the order in which the operand that has most of them lies in memory. */
    private static Primitive reduce(Reducer reducer, List<Integer> axes, Formula formula, Buffer target) {
        List<View> operands = formula.operands();
        View leading = Collections.max(
                operands,
                Comparator.comparingLong(operand -> axes.stream()
                        .filter(axis -> operand.axis(axis).stride() != 0)
                        .count()));
        List<Integer> order = reducer.findsPosition()
                ? axes
                : axes.stream()
                        .sorted(Comparator.comparingLong(
                                axis -> -Math.abs(leading.axis(axis).stride())))
                        .toList();
        LoopNest kept = LoopNest.overJobs(
                operands.stream().map(operand -> operand.without(axes)).toArray(View[]::new));
        LoopNest reduced = LoopNest.within(
                operands.stream().map(operand -> operand.select(order).axes()).toList());
        return new Primitive.Reduce(reducer, formula, kept, reduced, target);
    }

    private static Primitive segmentSum(int axis, List<View> inputs, View target) {
        View source = inputs.getFirst();
        long outer = source.shape().dropLast(source.rank() - axis).elementCount();
        long inner = source.shape().with(axis, 1).elementCount() / outer;
        return new Primitive.SegmentSum(
                View.dense(source.buffer(), Shape.of(outer, source.length(axis), inner)),
                inputs.get(1).buffer(),
                inputs.size() > 2 ? inputs.get(2).buffer() : Buffer.NONE,
                inputs.size() > 3 ? inputs.get(3).buffer() : Buffer.NONE,
                target.buffer());
    }

    private static Primitive ordering(OrderOp op, List<View> inputs, List<View> results) {
        View first = inputs.getFirst();
        Buffer last = inputs.getLast().buffer();
        Buffer target = results.getFirst().buffer();
        return switch (op) {
            case OrderOp.Sort(boolean descending, boolean givesElements, boolean givesPositions) ->
                new Primitive.Sort(
                        first.buffer(),
                        first.length(-1),
                        descending,
                        givesElements ? target : Buffer.NONE,
                        givesPositions ? results.getLast().buffer() : Buffer.NONE);
            case OrderOp.Search search -> new Primitive.Search(first.buffer(), last, search.answer(), target);
            case OrderOp.Scatter(int axis, boolean areDistinct) ->
                new Primitive.Scatter(
                        first.buffer(),
                        inputs.get(1).buffer(),
                        areDistinct,
                        last,
                        first.shape().dropLast(first.rank() - axis).elementCount(),
                        first.length(axis),
                        inputs.get(1).length(-1),
                        target);
            case OrderOp.Compact _ ->
                new Primitive.Compact(first.buffer(), target, results.getLast().buffer());
        };
    }

    private static Primitive recursion(List<View> inputs, List<View> results) {
        View sections = inputs.getFirst();
        View source = inputs.get(1);
        return new Primitive.Recursion(
                sections.buffer(),
                Math.toIntExact(sections.length(-1) - 1),
                source.buffer(),
                source.length(-1),
                inputs.getLast().buffer(),
                results.getFirst().buffer(),
                results.getLast().buffer());
    }

    private static Primitive structured(StructuredOp op, List<View> inputs, List<View> results) {
        View target = results.getFirst();
        Shape batch = target.batch().shape();
        View matrices = inputs.getLast().broadcastBatch(batch);
        return switch (op) {
            case StructuredOp.SparseProduct _ ->
                new Primitive.SparseProduct(
                        inputs.getFirst().buffer(),
                        inputs.get(1).buffer(),
                        inputs.get(2).buffer(),
                        linesOf(inputs.get(3), batch),
                        matrices,
                        target.buffer());
            case StructuredOp.TridiagonalSolve _ ->
                new Primitive.TridiagonalSolve(
                        linesOf(inputs.getFirst(), batch),
                        linesOf(inputs.get(1), batch),
                        linesOf(inputs.get(2), batch),
                        matrices,
                        target.buffer(),
                        results.getLast().buffer());
        };
    }

    /** These lines, repeated to fill {@code batch}. */
    private static View linesOf(View lines, Shape batch) {
        return lines.broadcastTo(batch.append(lines.length(-1)));
    }

    /** With one matrix on the right, a batch of evenly spaced rows on the left is one tall matrix. */
    private static Primitive gemm(View a, View b, View product, boolean allowTf32) {
        long allRows = a.shape().dropLast(1).elementCount();
        View tall = a.isColumnMajor() ? null : a.reshaped(Shape.of(allRows, a.length(-1)));
        if (b.batch().shape().elementCount() == 1
                && tall != null
                && tall.hasDenseLines()
                && !tall.isColumnMajor()
                && Math.max(allRows, tall.pitch()) <= Integer.MAX_VALUE) {
            a = tall;
            b = b.select(List.of(b.rank() - 2, b.rank() - 1));
            product = View.dense(product.buffer(), Shape.of(allRows, b.length(-1)));
        }
        Shape batch = product.batch().shape();
        return new Primitive.Gemm(a.broadcastBatch(batch), b.broadcastBatch(batch), product, allowTf32);
    }

    private static Primitive libraryCall(LibraryOp routine, List<View> inputs, List<View> results) {
        Matrices a = matricesOf(inputs.getFirst());
        Buffer last = results.getLast().buffer();
        return switch (routine) {
            case LibraryOp.LuSolve _ -> new Primitive.LuSolve(a, inputs.get(1).buffer(), sidesOf(a, last));
            case LibraryOp.TriangularSolve(boolean lower) -> new Primitive.TriangularSolve(a, lower, sidesOf(a, last));
            case LibraryOp.Equilibrate scaling ->
                new Primitive.Equilibrate(
                        a,
                        scaling.purpose(),
                        results.get(1).buffer(),
                        results.get(2).buffer(),
                        last);
            case LibraryOp.LuFactor _ ->
                new Primitive.LuFactor(a, results.get(1).buffer(), last);
            case LibraryOp.Cholesky _ -> new Primitive.Cholesky(a, last);
            case LibraryOp.Qr _ -> new Primitive.Qr(a, matricesOf(results.getLast()));
            case LibraryOp.Eigh(boolean withVectors) ->
                new Primitive.Eigh(a, results.get(1).buffer(), withVectors, last);
            case LibraryOp.Eig _ -> new Primitive.Eig(a, results.get(1).buffer(), matricesOf(results.get(2)), last);
            case LibraryOp.Svd _ ->
                new Primitive.Svd(
                        a, results.get(1).buffer(), matricesOf(results.get(2)), matricesOf(results.get(3)), last);
        };
    }

    private static Matrices matricesOf(View transposed) {
        return new Matrices(
                transposed.buffer(),
                transposed.batch().shape(),
                Math.toIntExact(transposed.length(-1)),
                Math.toIntExact(transposed.length(-2)));
    }

    private static Matrices sidesOf(Matrices factors, Buffer sides) {
        return new Matrices(
                sides,
                factors.batch(),
                factors.rows(),
                Math.toIntExact(sides.elementCount() / factors.count() / factors.rows()));
    }
}
