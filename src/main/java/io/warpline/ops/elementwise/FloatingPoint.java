package io.warpline.ops.elementwise;

import static io.warpline.ops.elementwise.Declarations.binary;
import static io.warpline.ops.elementwise.Declarations.pair;
import static io.warpline.ops.elementwise.Declarations.requireReal;
import static io.warpline.ops.elementwise.Declarations.single;
import static io.warpline.ops.elementwise.Declarations.unary;

import io.warpline.graph.Node;
import io.warpline.ops.Operation;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Operator;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** The functions of floating-point numbers. They take an integer as the narrowest floating-point dtype that holds it. */
final class FloatingPoint {
    private static final List<Operation> COMPOSED = List.of(
            unary(
                    "angle",
                    "The argument of a complex number, from -pi to pi.",
                    x -> (x.dtype() == DType.BOOL ? x.wide() : inexact(x)).apply(Operator.ANGLE)),
            ofReals(
                    "atan2",
                    "The angle of the point (b, a), from -pi to pi.",
                    (a, b) -> b.withImaginary(a).apply(Operator.ANGLE)),
            ofReals(
                    "hypot",
                    "The square root of the sum of the squares of a and b.",
                    (a, b) -> a.withImaginary(b).abs()),
            ofReals("logaddexp", "log(exp(a) + exp(b)), without overflow.", FloatingPoint::logAddExp),
            ofReals("nextafter", "The number that comes after a, on the way to b.", FloatingPoint::nextAfter),
            special("erf", "The error function.", Operator.ERF),
            special("erfc", "1 - erf(x), accurate for large x.", Operator.ERFC),
            single("signbit", "Whether the sign of x is minus, as that of -0.0 is.")
                    .result(call -> {
                        Node x = inexact(call.real("x", 0));
                        return x.number(1).apply(Operator.COPYSIGN, x).lessThan(0);
                    }));

    static final List<Operation> OPERATIONS = Stream.concat(
                    Stream.of(Operator.values())
                            .flatMap(operator -> operator.summary().stream().map(summary -> ofRow(operator, summary))),
                    COMPOSED.stream())
            .toList();

    private static final double FLOAT16_OVERFLOW = 0x1p16;

    /** Between a half and one and a half of the gap beside a float16: as a share of a normal one, and for the smallest. */
    private static final double FLOAT16_STEP = 0.625 * 0x1p-10;

    private static final double FLOAT16_LEAST_STEP = 0.75 * 0x1p-24;

    private FloatingPoint() {}

    /** The operation of a row of the operators' table. */
    private static Operation ofRow(Operator operator, String summary) {
        String name = Names.lower(operator.name());
        Operation.Declaration declaration = switch (operator) {
            case ASIN, ACOS, ATANH -> single(name, summary).example("", "5 fractions");
            default -> operator.arity() == 1 ? single(name, summary) : pair(name, summary);
        };
        return declaration.result(call -> {
            if (!operator.takes(DType.COMPLEX128)) {
                requireReal(call);
            }
            return operator.arity() == 1
                    ? inexact(call.input("x")).apply(operator)
                    : binary(call, (a, b) -> inexact(a).apply(operator, inexact(b)));
        });
    }

    /** The function gets two nodes of one dtype, and its result is rounded to that. */
    private static Operation ofReals(String name, String summary, BinaryOperator<Node> function) {
        return pair(name, summary).result(call -> {
            requireReal(call);
            return binary(call, (a, b) -> {
                DType dtype = inexact(a).dtype().promote(inexact(b).dtype());
                return function.apply(a.as(dtype), b.as(dtype)).as(dtype);
            });
        });
    }

    /** As in SciPy, the result is never float16. */
    private static Operation special(String name, String summary, Operator operator) {
        return single(name, summary).example("", "5 fractions").result(call -> {
            Node x = call.real("x", 0);
            return x.as(x.dtype().promote(DType.FLOAT32)).apply(operator);
        });
    }

    private static Node inexact(Node x) {
        return x.as(x.dtype().promote(DType.FLOAT16));
    }

    /** Two equal infinities have no gap, though their difference is NaN. */
    private static Node logAddExp(Node a, Node b) {
        Node gap = a.as(ResultTypes.working(a.dtype())).minus(b).abs().where(a.notEqualTo(b), 0);
        return a.apply(Operator.MAXIMUM, b)
                .plus(gap.negated().apply(Operator.EXP).apply(Operator.LOG1P));
    }

    /** Back ends do not compute in float16. It takes a step in float32, from where it is rounded to the neighbour. */
    private static Node nextAfter(Node a, Node b) {
        if (a.dtype() != DType.FLOAT16) {
            return a.apply(Operator.NEXT_AFTER, b);
        }
        Node wide = a.as(DType.FLOAT32);
        Node start = wide.clamped(-FLOAT16_OVERFLOW, FLOAT16_OVERFLOW);
        Node step = start.abs().scaled(FLOAT16_STEP).apply(Operator.MAXIMUM, start.number(FLOAT16_LEAST_STEP));
        Node direction = b.minus(wide).apply(Operator.SIGN);
        return a.equalTo(b).choose(b, start.plus(direction.times(step)));
    }
}
