package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;

/** An {@link ItemStatus} number for each matrix of a batch. An item keeps its first failure. */
public record Statuses(Node numbers) {
    /** For a batch of items of that rank. */
    public static Statuses allFine(Node batch, int itemRank) {
        return new Statuses(batch.graph()
                .zeros(new TensorType(ItemStatus.DTYPE, batch.shape().dropLast(itemRank))));
    }

    /** Fails the matrices that hold NaN or infinity, for which the vendors' routines report nothing, or never end. */
    static Statuses screen(Node matrices) {
        Node failure = matrices.graph().constant(ItemStatus.DTYPE, ItemStatus.NON_FINITE.number());
        return new Statuses(
                failure.where(matrices.isFinite().not(), ItemStatus.OK).reduceLast(Reducer.MAX, 2, ItemStatus.DTYPE));
    }

    /** Also fails the items for which {@code failed}, of the batch's shape, is not zero. */
    public Statuses failing(Node failed, ItemStatus status) {
        return new Statuses(
                numbers.choose(numbers, numbers.number(status.number()).where(failed, ItemStatus.OK)));
    }

    public Statuses broadcastTo(Shape batch) {
        return new Statuses(numbers.broadcastTo(batch));
    }

    /** The matrices to factorise, in which the identity stands in for each failed item. */
    Node admit(Node matrices) {
        return numbers.appendAxes(2)
                .choose(numbers.graph().identity(matrices.dtype(), matrices.length(-2), matrices.length(-1)), matrices);
    }

    /** An output whose items have {@code itemRank} axes, with NaN for the failed ones, or 0 if it holds integers. */
    public Node blank(Node output, int itemRank) {
        DType dtype = output.dtype();
        Node part = numbers.graph().constant(dtype.realPart(), dtype.isInexact() ? Double.NaN : 0);
        return numbers.appendAxes(itemRank).choose(dtype.isComplex() ? part.withImaginary(part) : part, output);
    }
}
