package io.warpline.ops.linalg;

import io.warpline.ops.Operation;
import java.util.List;

/** Sparse and tridiagonal matrices. */
public final class Structured {
    public static final List<Operation> OPERATIONS = List.of();

    private Structured() {}
}
