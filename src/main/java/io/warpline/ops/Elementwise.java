package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Operations whose every element depends on the same element of their inputs, which broadcast. */
final class Elementwise {
    private static final Param<DType> DTYPE =
            new Param<>("dtype", "keyword", DType.LABELS, null, "The dtype of the result.", DType::named);

    static final List<Operation> OPERATIONS = List.of(
            arithmetic("add", "a + b.", Expression::plus),
            arithmetic("subtract", "a - b.", (a, b) -> notBool(a.minus(b))),
            arithmetic("multiply", "a times b.", Expression::times),
            binary("divide", "a / b. Integers give float64.", Elementwise::divide),
            Operation.named("pow", "a to the power of b.").inputs("a", "b").result(Elementwise::power),
            binary("maximum", "The greater of a and b, or NaN if either is.", Operator.MAXIMUM::of),
            binary("minimum", "The lesser of a and b, or NaN if either is.", Operator.MINIMUM::of),
            binary("greater", "Whether a is greater than b.", Elementwise::greater),
            binary("less", "Whether a is less than b.", (a, b) -> greater(b, a)),
            Operation.named("where", "a where the condition is true, and b elsewhere.")
                    .inputs("condition", "a", "b")
                    .result(call -> {
                        call.elementwise();
                        return call.elements("condition").choose(call.elements("a"), call.elements("b"));
                    }),
            unary("abs", "The absolute value.", x -> notNarrow(x).abs()),
            unary("square", "x times x.", x -> notNarrow(boolAsInt8(x)).times(x)),
            unary("negative", "-x.", x -> Operator.NEGATIVE.of(notNarrow(notBool(x)))),
            analytic("sqrt", "The square root.", Operator.SQRT),
            analytic("exp", "e to the power of x.", Operator.EXP),
            analytic("log", "The natural logarithm.", Operator.LOG),
            analytic("log10", "The logarithm to base 10.", Operator.LOG10),
            unary("isfinite", "Whether x is neither NaN nor infinite.", Expression::isFinite),
            unary("conj", "The complex conjugate.", x -> boolAsInt8(x).conjugate()),
            unary("real", "The real part.", Expression::real),
            unary("imag", "The imaginary part.", Expression::imaginary),
            unary(
                    "angle",
                    "The argument of a complex number, from -pi to pi.",
                    x -> Operator.ANGLE.of(
                            x.as(x.dtype().promote(x.dtype() == DType.BOOL ? DType.FLOAT64 : DType.FLOAT16)))),
            Operation.named("astype", "Converts to another dtype.")
                    .params(DTYPE)
                    .batched(0)
                    .result(call -> call.elements("x").as(call.get(DTYPE))));

    private Elementwise() {}

    private static Operation unary(String name, String summary, UnaryOperator<Expression> function) {
        return Operation.named(name, summary).batched(0).result(call -> function.apply(call.elements("x")));
    }

    /** An integer becomes the narrowest floating-point dtype that holds it. */
    private static Operation analytic(String name, String summary, Operator operator) {
        return unary(name, summary, x -> operator.of(x.as(x.dtype().promote(DType.FLOAT16))));
    }

    private static Operation binary(String name, String summary, BinaryOperator<Expression> function) {
        return Operation.named(name, summary).inputs("a", "b").result(call -> {
            call.elementwise();
            return function.apply(call.elements("a"), call.elements("b"));
        });
    }

    private static Operation arithmetic(String name, String summary, BinaryOperator<Expression> function) {
        return binary(name, summary, (a, b) -> notNarrow(function.apply(a, b)));
    }

    private static Expression divide(Expression a, Expression b) {
        return a.as(ResultTypes.inexact(a.dtype().promote(b.dtype()))).over(b);
    }

    private static Expression power(Call call) {
        call.elementwise();
        Expression exponents = call.elements("b");
        Expression power = notNarrow(boolAsInt8(Operator.POWER.of(call.elements("a"), exponents)));
        if (!power.dtype().isInexact()
                && exponents.dtype().kind() == DType.Kind.SIGNED
                && power.shape().elementCount() > 0) {
            call.plan()
                    .refuseIf(
                            exponents.below(0),
                            "An integer has no negative power, and the input 'b' holds one. Use astype to make 'a' floating-point first.");
        }
        return power;
    }

    /** A uint64 and a signed integer promote to float64, but NumPy compares them exactly. */
    private static Expression greater(Expression a, Expression b) {
        if (a.dtype() == DType.UINT64 && b.dtype().kind() == DType.Kind.SIGNED) {
            return b.below(0).or(a.above(b.as(DType.UINT64)));
        }
        if (b.dtype() == DType.UINT64 && a.dtype().kind() == DType.Kind.SIGNED) {
            return a.above(0).and(a.as(DType.UINT64).above(b));
        }
        return a.above(b);
    }

    private static Expression boolAsInt8(Expression x) {
        return x.dtype() == DType.BOOL ? x.as(DType.INT8) : x;
    }

    private static Expression notBool(Expression x) {
        if (x.dtype() == DType.BOOL) {
            throw Problem.invalid("A bool cannot be subtracted or negated. Use astype first.");
        }
        return x;
    }

    /** Sensor samples come in these dtypes, and would wrap around without a sign of it. */
    private static Expression notNarrow(Expression x) {
        DType dtype = x.dtype();
        if (!dtype.isInexact() && dtype != DType.BOOL && dtype.sizeBytes() < Integer.BYTES) {
            throw Problem.invalid(
                    "The result would be %s, which wraps around easily. Use astype to widen the inputs first.",
                    dtype.label());
        }
        return x;
    }
}
