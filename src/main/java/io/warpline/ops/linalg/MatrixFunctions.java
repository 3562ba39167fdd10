package io.warpline.ops.linalg;

import io.warpline.ops.Operation;
import java.util.List;

/** Functions of square matrices. */
public final class MatrixFunctions {
    public static final List<Operation> OPERATIONS = List.of();

    private MatrixFunctions() {}
}
