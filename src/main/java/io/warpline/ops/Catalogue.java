package io.warpline.ops;

import io.warpline.problem.Code;
import io.warpline.problem.Names;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Every built-in operation. */
public final class Catalogue {
    public static final List<Operation> OPERATIONS =
            List.of(Solve.OPERATION, Matmul.OPERATION, Fourier.FFT, Reductions.SUM);

    private static final Map<String, Operation> BY_NAME =
            OPERATIONS.stream().collect(Collectors.toUnmodifiableMap(Operation::name, operation -> operation));

    private Catalogue() {}

    /** The operation of that name, in any letter case. */
    public static Operation find(String name) {
        Operation operation = BY_NAME.get(Names.lower(name));
        if (operation == null) {
            throw Names.unknown(
                    Code.NOT_FOUND,
                    "operation",
                    name,
                    OPERATIONS.stream().map(Operation::name).toList());
        }
        return operation;
    }
}
