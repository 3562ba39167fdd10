package io.warpline.ops.elementwise;

import static io.warpline.ops.elementwise.Declarations.binary;
import static io.warpline.ops.elementwise.Declarations.boolAsInt8;
import static io.warpline.ops.elementwise.Declarations.pair;
import static io.warpline.ops.elementwise.Declarations.requireReal;
import static io.warpline.ops.elementwise.Declarations.single;
import static io.warpline.ops.elementwise.Declarations.unary;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Sums, products, quotients, powers and signs. */
final class Algebra {
    static final List<Operation> OPERATIONS = List.of(
            wrapping(pair("add", "a + b."), Node::plus),
            wrapping(pair("subtract", "a - b."), (a, b) -> notBool(a.minus(b))),
            wrapping(pair("multiply", "a times b."), Node::times),
            binary(pair("divide", "a / b. Integers give float64.").takingAnyWholeNumber(), Algebra::divide),
            pair("floor_divide", "a / b, rounded down. An integer divided by 0 gives 0.")
                    .result(Algebra::floorDivide),
            pair("remainder", "What floor_divide leaves, which has the sign of b.")
                    .result(call -> floored(call, Node::remainder)),
            pair("pow", "a to the power of b.").result(Algebra::power),
            wrappingUnary(single("square", "x times x."), x -> boolAsInt8(x).times(x)),
            unary(
                    "reciprocal",
                    "1 / x, in the dtype of x. So every integer but 1 and -1 gives 0.",
                    Algebra::reciprocal),
            wrappingUnary(single("abs", "The absolute value."), Node::abs),
            wrappingUnary(single("negative", "-x."), x -> notBool(x).negated()),
            unary("positive", "x itself.", Algebra::notBool),
            unary("sign", "x / abs(x), or 0 where x is 0.", x -> notBool(x).apply(Operator.SIGN)));

    private Algebra() {}

    private static Operation wrappingUnary(Operation.Declaration declaration, UnaryOperator<Node> function) {
        return declaration.result(call -> call.notNarrow(function.apply(call.input("x"))));
    }

    private static Operation wrapping(Operation.Declaration declaration, BinaryOperator<Node> function) {
        return declaration.result(call -> call.notNarrow(binary(call, function)));
    }

    private static Node divide(Node a, Node b) {
        return a.as(ResultTypes.inexact(a.dtype().promote(b.dtype()))).dividedBy(b);
    }

    /** Only the least signed integer, divided by -1, wraps around. */
    private static Node floorDivide(Call call) {
        Node quotient = floored(call, Node::floorDividedBy);
        boolean canWrap = quotient.dtype() == call.input("a").dtype()
                && call.inputs().stream().allMatch(input -> input.dtype().kind() == DType.Kind.SIGNED);
        return canWrap ? call.notNarrow(quotient) : quotient;
    }

    private static Node floored(Call call, BinaryOperator<Node> function) {
        requireReal(call);
        return boolAsInt8(binary(call, function));
    }

    private static Node power(Call call) {
        Node power = call.notNarrow(boolAsInt8(binary(call, (a, b) -> a.apply(Operator.POWER, b))));
        Node exponents = call.input("b");
        if (!power.dtype().isInexact()
                && exponents.dtype().kind() == DType.Kind.SIGNED
                && power.shape().elementCount() > 0) {
            call.refuseIf(
                    exponents.lessThan(0),
                    "An integer has no negative power, and the input 'b' holds one. Use astype to make 'a' floating-point first.");
        }
        return power;
    }

    private static Node reciprocal(Node x) {
        return x.dtype().isInexact()
                ? x.number(1).dividedBy(x)
                : boolAsInt8(x).where(x.abs().equalTo(1), 0);
    }

    private static Node notBool(Node x) {
        if (x.dtype() == DType.BOOL) {
            throw Problem.invalid("A bool has no sign, and cannot be subtracted or negated. Use astype first.");
        }
        return x;
    }
}
