package io.warpline.ops.elementwise;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Operator;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Operations whose every element depends on the same element of their inputs, which broadcast. */
public final class Elementwise {
    private static final Param<DType> DTYPE =
            new Param<>("dtype", "keyword", DType.LABELS, null, "The dtype of the result.", DType::named);

    public static final List<Operation> OPERATIONS = Stream.concat(
                    Stream.of(
                            arithmetic("add", "a + b.", Node::plus),
                            arithmetic("subtract", "a - b.", (a, b) -> notBool(a.minus(b))),
                            arithmetic("multiply", "a times b.", Node::times),
                            binary(
                                    pair("divide", "a / b. Integers give float64.")
                                            .takingAnyWholeNumber(),
                                    Elementwise::divide),
                            pair("pow", "a to the power of b.").result(Elementwise::power),
                            binary(
                                    pair("maximum", "The greater of a and b, or NaN if either is."),
                                    (a, b) -> a.apply(Operator.MAXIMUM, b)),
                            binary(
                                    pair("minimum", "The lesser of a and b, or NaN if either is."),
                                    (a, b) -> a.apply(Operator.MINIMUM, b)),
                            binary(
                                    pair("greater", "Whether a is greater than b.")
                                            .takingAnyWholeNumber(),
                                    Elementwise::greater),
                            binary(
                                    pair("less", "Whether a is less than b.").takingAnyWholeNumber(),
                                    (a, b) -> greater(b, a)),
                            Operation.named("where", "a where the condition is true, and b elsewhere.")
                                    .example("", "4, 3 1, 4")
                                    .inputs("condition", "a", "b")
                                    .selectedBy("condition")
                                    .result(call -> {
                                        call.requireBroadcast();
                                        return call.input("condition").choose(call.input("a"), call.input("b"));
                                    }),
                            unary(
                                    "abs",
                                    "The absolute value.",
                                    x -> notNarrow(x).abs()),
                            unary(
                                    "square",
                                    "x times x.",
                                    x -> notNarrow(boolAsInt8(x)).times(x)),
                            unary("negative", "-x.", x -> notNarrow(notBool(x)).negated()),
                            unary("isfinite", "Whether x is neither NaN nor infinite.", Node::isFinite),
                            unary(
                                    "conj",
                                    "The complex conjugate.",
                                    x -> boolAsInt8(x).conjugate()),
                            unary("real", "The real part.", Node::real),
                            unary("imag", "The imaginary part.", Node::imaginary),
                            unary(
                                    "angle",
                                    "The argument of a complex number, from -pi to pi.",
                                    x -> x.as(x.dtype()
                                                    .promote(x.dtype() == DType.BOOL ? DType.FLOAT64 : DType.FLOAT16))
                                            .apply(Operator.ANGLE)),
                            Operation.named("astype", "Converts to another dtype.")
                                    .example("dtype=float16", "5")
                                    .params(DTYPE)
                                    .result(call -> call.input("x").as(call.get(DTYPE)))),
                    Stream.of(Operator.values())
                            .flatMap(operator ->
                                    operator.summary().stream().map(summary -> function(operator, summary))))
            .toList();

    private Elementwise() {}

    private static Operation unary(String name, String summary, UnaryOperator<Node> function) {
        return Operation.named(name, summary).example("", "5").result(call -> function.apply(call.input("x")));
    }

    /** The operation of a row of the operators' table. */
    private static Operation function(Operator operator, String summary) {
        String name = Names.lower(operator.name());
        UnaryOperator<Node> inexact = x -> {
            if (x.dtype().isComplex() && !operator.takes(x.dtype())) {
                throw Problem.invalid(
                        "The inputs of %s must be real, but one is %s.",
                        name, x.dtype().label());
            }
            return x.as(x.dtype().promote(DType.FLOAT16));
        };
        return operator.arity() == 1
                ? unary(name, summary, x -> inexact.apply(x).apply(operator))
                : binary(pair(name, summary), (a, b) -> inexact.apply(a).apply(operator, inexact.apply(b)));
    }

    private static Operation.Declaration pair(String name, String summary) {
        return Operation.named(name, summary).inputs("a", "b").example("", "3 1, 4");
    }

    private static Operation binary(Operation.Declaration declaration, BinaryOperator<Node> function) {
        return declaration.result(call -> {
            call.requireBroadcast();
            return function.apply(call.input("a"), call.input("b"));
        });
    }

    private static Operation arithmetic(String name, String summary, BinaryOperator<Node> function) {
        return binary(pair(name, summary), (a, b) -> notNarrow(function.apply(a, b)));
    }

    private static Node divide(Node a, Node b) {
        return a.as(ResultTypes.inexact(a.dtype().promote(b.dtype()))).dividedBy(b);
    }

    private static Node power(Call call) {
        call.requireBroadcast();
        Node exponents = call.input("b");
        Node power = notNarrow(boolAsInt8(call.input("a").apply(Operator.POWER, exponents)));
        if (!power.dtype().isInexact()
                && exponents.dtype().kind() == DType.Kind.SIGNED
                && power.shape().elementCount() > 0) {
            call.refuseIf(
                    exponents.lessThan(0),
                    "An integer has no negative power, and the input 'b' holds one. Use astype to make 'a' floating-point first.");
        }
        return power;
    }

    /** A uint64 and a signed integer promote to float64, but NumPy compares them exactly. */
    private static Node greater(Node a, Node b) {
        if (a.dtype() == DType.UINT64 && b.dtype().kind() == DType.Kind.SIGNED) {
            return b.lessThan(0).or(a.greaterThan(b.as(DType.UINT64)));
        }
        if (b.dtype() == DType.UINT64 && a.dtype().kind() == DType.Kind.SIGNED) {
            return a.greaterThan(0).and(a.as(DType.UINT64).greaterThan(b));
        }
        return a.greaterThan(b);
    }

    private static Node boolAsInt8(Node x) {
        return x.dtype() == DType.BOOL ? x.as(DType.INT8) : x;
    }

    private static Node notBool(Node x) {
        if (x.dtype() == DType.BOOL) {
            throw Problem.invalid("A bool cannot be subtracted or negated. Use astype first.");
        }
        return x;
    }

    /** Sensor samples come in these dtypes, and would wrap around without a sign of it. */
    private static Node notNarrow(Node x) {
        DType dtype = x.dtype();
        if (!dtype.isInexact() && dtype != DType.BOOL && dtype.sizeBytes() < Integer.BYTES) {
            throw Problem.invalid(
                    "The result would be %s, which wraps around easily. Use astype to widen the inputs first.",
                    dtype.label());
        }
        return x;
    }
}
