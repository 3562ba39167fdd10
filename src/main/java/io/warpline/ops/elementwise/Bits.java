package io.warpline.ops.elementwise;

import static io.warpline.ops.elementwise.Declarations.binary;
import static io.warpline.ops.elementwise.Declarations.boolAsInt8;
import static io.warpline.ops.elementwise.Declarations.pair;
import static io.warpline.ops.elementwise.Declarations.unary;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;

/** Operations on truth values, and on the bits of integers. */
final class Bits {
    static final List<Operation> OPERATIONS = List.of(
            logical("logical_and", "Whether both a and b are true.", Node::and),
            logical("logical_or", "Whether a or b is true, or both.", Node::or),
            logical("logical_xor", "Whether just one of a and b is true.", Node::notEqualTo),
            unary("logical_not", "Whether x is false.", Node::not),
            ofIntegers("bitwise_and", "The bits that are set in both a and b.")
                    .result(call -> bitwise(call, Operator.AND)),
            ofIntegers("bitwise_or", "The bits that are set in a or b, or both.")
                    .result(call -> bitwise(call, Operator.OR)),
            ofIntegers("bitwise_xor", "The bits that are set in just one of a and b.")
                    .result(call -> bitwise(call, Operator.XOR)),
            Operation.named("bitwise_invert", "x with every bit flipped.")
                    .example("", "5 int32")
                    .withWeakNumbers()
                    .result(Bits::invert),
            ofIntegers("bitwise_left_shift", "a times 2 to the power of b, without the bits that do not fit.")
                    .result(call -> call.notNarrow(shift(call, Operator.SHIFT_LEFT))),
            ofIntegers("bitwise_right_shift", "a divided by 2 to the power of b, rounded down.")
                    .result(call -> shift(call, Operator.SHIFT_RIGHT)));

    private Bits() {}

    private static Operation logical(String name, String summary, BinaryOperator<Node> function) {
        return binary(
                pair(name, summary).takingAnyWholeNumber(),
                (a, b) -> function.apply(a.as(DType.BOOL), b.as(DType.BOOL)));
    }

    private static Operation.Declaration ofIntegers(String name, String summary) {
        return pair(name, summary).example("", "3 1 int32, 4 int32 0..9").withWeakNumbers();
    }

    private static Node bitwise(Call call, Operator operator) {
        requireIntegers(call);
        return binary(call, (a, b) -> a.apply(operator, b));
    }

    private static Node shift(Call call, Operator operator) {
        requireIntegers(call);
        return binary(call, (a, b) -> (b.dtype() == DType.BOOL ? boolAsInt8(a) : a).apply(operator, b));
    }

    private static Node invert(Call call) {
        requireIntegers(call);
        Node x = call.input("x");
        return x.dtype() == DType.BOOL ? x.not() : x.apply(Operator.XOR, x.number(-1));
    }

    private static void requireIntegers(Call call) {
        List<DType> dtypes = call.inputs().stream().map(Node::dtype).toList();
        if (dtypes.getFirst().promote(dtypes.getLast()).isInexact()) {
            throw Problem.invalid(
                    "The inputs of %s must fit one integer dtype, but are %s. Use astype first.",
                    call.operation().name(), dtypes.stream().map(DType::label).toList());
        }
    }
}
