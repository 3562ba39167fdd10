package io.warpline.ops.elementwise;

import static io.warpline.ops.elementwise.Declarations.single;
import static io.warpline.ops.elementwise.Declarations.unary;

import io.warpline.graph.Node;
import io.warpline.ops.Operation;
import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.UnaryOperator;

/** Operations that round to whole numbers. Integers stay as they are. */
final class Rounding {
    static final List<Operation> OPERATIONS = List.of(
            directed("floor", "The greatest whole number that is not above x.", x -> x.apply(Operator.FLOOR)),
            directed("ceil", "The least whole number that is not below x.", x -> x.apply(Operator.CEIL)),
            directed(
                    "trunc",
                    "x without its fraction.",
                    x -> x.abs().apply(Operator.FLOOR).apply(Operator.COPYSIGN, x)),
            unary(
                    "round",
                    "The nearest whole number, and the even one of two. Each part is rounded by itself.",
                    Rounding::round));

    private Rounding() {}

    private static Operation directed(String name, String summary, UnaryOperator<Node> function) {
        return single(name, summary).result(call -> {
            Node x = call.real("x", 0);
            return x.dtype().isInexact() ? function.apply(x) : x;
        });
    }

    private static Node round(Node x) {
        if (x.dtype() == DType.BOOL) {
            return x.as(DType.FLOAT16);
        }
        return x.dtype().isInexact() ? x.partwise(part -> part.apply(Operator.ROUND)) : x;
    }
}
