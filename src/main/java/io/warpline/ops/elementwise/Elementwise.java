package io.warpline.ops.elementwise;

import static io.warpline.ops.elementwise.Declarations.boolAsInt8;
import static io.warpline.ops.elementwise.Declarations.unary;

import io.warpline.graph.Node;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.stream.Stream;

/** Operations whose every element depends on the same element of their inputs, which broadcast. */
public final class Elementwise {
    private static final Param<DType> DTYPE = Param.dtype("The dtype of the result.");

    /** Those that only choose, convert or take apart. */
    private static final List<Operation> COPIES = List.of(
            Operation.named("where", "a where the condition is true, and b elsewhere.")
                    .example("", "4, 3 1, 4")
                    .inputs("condition", "a", "b")
                    .selectedBy("condition")
                    .result(call -> {
                        call.requireBroadcast();
                        return call.input("condition").choose(call.input("a"), call.input("b"));
                    }),
            unary("conj", "The complex conjugate.", x -> boolAsInt8(x).conjugate()),
            unary("real", "The real part.", Node::real),
            unary("imag", "The imaginary part.", Node::imaginary),
            Operation.named("astype", "Converts to another dtype.")
                    .example("dtype=float16", "5")
                    .params(DTYPE)
                    .result(call -> call.input("x").as(call.get(DTYPE))));

    public static final List<Operation> OPERATIONS = Stream.of(
                    Algebra.OPERATIONS,
                    Comparisons.OPERATIONS,
                    Bits.OPERATIONS,
                    Rounding.OPERATIONS,
                    FloatingPoint.OPERATIONS,
                    COPIES)
            .flatMap(List::stream)
            .toList();

    private Elementwise() {}
}
