package io.warpline.ops.linalg;

import io.warpline.expand.MatrixExponential;
import io.warpline.ops.Operation;
import java.util.List;

/** Functions of square matrices. */
public final class MatrixFunctions {
    public static final List<Operation> OPERATIONS =
            List.of(Operation.named("expm", "The exponential of each square matrix, by scaling and squaring.")
                    .example("", "3 4 4")
                    .inputs("a")
                    .params(Operation.ON_ERROR)
                    .lowering(call -> MatrixExponential.of(Sizes.toFactorise(call.square("a")))));

    private MatrixFunctions() {}
}
