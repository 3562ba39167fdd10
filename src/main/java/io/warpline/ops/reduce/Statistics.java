package io.warpline.ops.reduce;

import io.warpline.ops.Operation;
import java.util.List;
import java.util.stream.Stream;

/** The operations that describe a sample, but take more than reductions. */
public final class Statistics {
    public static final List<Operation> OPERATIONS = Stream.of(
                    Quantiles.OPERATIONS, Covariances.OPERATIONS, Softmax.OPERATIONS)
            .flatMap(List::stream)
            .toList();

    private Statistics() {}
}
