package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.View;
import io.warpline.tensor.TensorType;

/** A tensor that steps read. It stays an expression, which fuses into theirs, until one of them needs it in memory. */
final class Operand {
    private Expression elements;

    Operand(Expression elements) {
        this.elements = elements;
    }

    Expression elements() {
        return elements;
    }

    TensorType type() {
        return new TensorType(elements.dtype(), elements.shape());
    }

    /** Computes it, once for all its readers. */
    View view(PlanBuilder plan) {
        View view = plan.view(elements);
        elements = view;
        return view;
    }
}
