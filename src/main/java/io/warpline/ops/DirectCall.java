package io.warpline.ops;

import io.warpline.plan.ItemStatus;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.stream.Stream;

/** Lowers an operation on one batch of matrices to a {@link Primitive.Direct}. */
record DirectCall(PlanBuilder plan, Primitive.Direct.Task task, View a, DType dtype) {
    boolean isOffered() {
        return !a.isEmpty() && plan.capabilities().offer().includes(task, dtype, a.length(-2), a.length(-1));
    }

    /** An output with a matrix of the working dtype for each item. */
    View matrices(long rows, long columns) {
        return output(dtype, rows, columns);
    }

    /** An output with an item of these lengths for each matrix. */
    View output(DType outputDtype, long... lengths) {
        return plan.allocate(outputDtype, a.batch().shape().append(lengths));
    }

    /** Adds the step that fills these outputs, and returns the statuses. */
    View run(View... outputs) {
        View source = plan.rowMajor(a.as(dtype));
        View statuses = output(ItemStatus.DTYPE);
        plan.addReading(
                source,
                new Primitive.Direct(task, List.of(source), List.of(outputs), statuses.value()),
                Stream.concat(Stream.of(outputs), Stream.of(statuses)).toArray(View[]::new));
        return statuses;
    }
}
