package io.warpline.compiler;

import static java.util.Objects.requireNonNull;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Node;
import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Works out, while a job is planned, the real scalars that follow from its lengths and numbers alone. They are what a device would compute. */
final class KnownValues {
    private static final Set<Operator> OPERATORS = EnumSet.of(
            Operator.CAST,
            Operator.ADD,
            Operator.SUBTRACT,
            Operator.MULTIPLY,
            Operator.DIVIDE,
            Operator.FLOOR_DIVIDE,
            Operator.REMAINDER,
            Operator.POWER,
            Operator.SQRT,
            Operator.NEGATIVE,
            Operator.ABS,
            Operator.MINIMUM,
            Operator.MAXIMUM);

    private final ToLongFunction<ArrayOp.Argument> words;

    /** A {@link Double} for a float, and otherwise a {@link BigInteger}. */
    private final Map<Node, Number> values = new HashMap<>();

    /** {@code words} reads the table of the job's numbers. */
    KnownValues(ToLongFunction<ArrayOp.Argument> words) {
        this.words = words;
    }

    /** The value as a parameter spells it, or empty if it is not known. A whole one has no point, so that it can be an index. */
    Optional<String> textOf(Node scalar) {
        Deque<Node> path = new ArrayDeque<>(List.of(scalar));
        while (!path.isEmpty()) {
            Node node = path.peek();
            if (!isKnowable(node)) {
                return Optional.empty();
            }
            Optional<Node> unknown = node.op() instanceof ArrayOp.Apply
                    ? node.inputs().stream()
                            .filter(input -> !values.containsKey(input))
                            .findFirst()
                    : Optional.empty();
            if (unknown.isPresent()) {
                path.push(unknown.get());
                continue;
            }
            Optional<Number> value = rounded(compute(path.pop()), node.dtype());
            if (value.isEmpty()) {
                return Optional.empty();
            }
            values.put(node, value.get());
        }
        Number value = requireNonNull(values.get(scalar));
        double real = value.doubleValue();
        boolean isWholeFloat = value instanceof Double && real == Math.rint(real) && Math.abs(real) < 0x1p63;
        return Optional.of(isWholeFloat ? Long.toString((long) real) : value.toString());
    }

    private static boolean isKnowable(Node node) {
        return node.rank() == 0
                && !node.dtype().isComplex()
                && (node.op() instanceof ArrayOp.Apply apply
                        ? OPERATORS.contains(apply.operator())
                        : node.op() instanceof ArrayOp.Constant || node.op() instanceof ArrayOp.Argument);
    }

    private Number compute(Node node) {
        if (node.op() instanceof ArrayOp.Constant constant) {
            return constant.value();
        }
        if (node.op() instanceof ArrayOp.Argument argument) {
            long word = words.applyAsLong(argument);
            return node.dtype().isInexact() ? (Number) Double.longBitsToDouble(word) : BigInteger.valueOf(word);
        }
        Operator operator = ((ArrayOp.Apply) node.op()).operator();
        Number a = requireNonNull(values.get(node.inputs().getFirst()));
        Number b = requireNonNull(values.get(node.inputs().getLast()));
        if (operator == Operator.CAST) {
            return a;
        }
        return a instanceof BigInteger left && b instanceof BigInteger right
                ? apply(operator, left, right)
                : (Number) apply(operator, a.doubleValue(), b.doubleValue());
    }

    /** NaN for what has no value. */
    private static Number apply(Operator operator, BigInteger a, BigInteger b) {
        return switch (operator) {
            case ADD -> a.add(b);
            case SUBTRACT -> a.subtract(b);
            case MULTIPLY -> a.multiply(b);
            case FLOOR_DIVIDE ->
                b.signum() == 0 ? b : a.subtract(remainder(a, b)).divide(b);
            case REMAINDER -> b.signum() == 0 ? b : remainder(a, b);
            case POWER -> b.signum() < 0 ? (Number) Double.NaN : a.modPow(b, BigInteger.TWO.pow(Long.SIZE));
            case NEGATIVE -> a.negate();
            case ABS -> a.abs();
            case MINIMUM -> a.min(b);
            case MAXIMUM -> a.max(b);
            default -> throw new IllegalStateException(operator + " of integers");
        };
    }

    private static double apply(Operator operator, double a, double b) {
        return switch (operator) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            case FLOOR_DIVIDE ->
                b == 0 || !Double.isFinite(a) || !Double.isFinite(b) ? a / b : Math.rint((a - remainder(a, b)) / b);
            case REMAINDER -> remainder(a, b);
            case POWER -> a == 1 ? 1 : Math.pow(a, b);
            case SQRT -> Math.sqrt(a);
            case NEGATIVE -> -a;
            case ABS -> Math.abs(a);
            case MINIMUM -> Math.min(a, b);
            case MAXIMUM -> Math.max(a, b);
            default -> throw new IllegalStateException(operator + " of floats");
        };
    }

    /** With the sign of the divisor, as in Python. */
    private static BigInteger remainder(BigInteger a, BigInteger b) {
        BigInteger rest = a.remainder(b);
        return rest.signum() == -b.signum() ? rest.add(b) : rest;
    }

    private static double remainder(double a, double b) {
        double rest = a % b;
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    }

    /** Integers wrap around. Empty for a float that an integer dtype cannot hold, since such a cast has no defined result. */
    private static Optional<Number> rounded(Number value, DType dtype) {
        if (dtype == DType.BOOL) {
            return Optional.of(value.doubleValue() == 0 ? BigInteger.ZERO : BigInteger.ONE);
        }
        MemorySegment element = MemorySegment.ofArray(new long[1]);
        if (dtype.isInexact()) {
            Elements.put(element, dtype, 0, value.doubleValue(), 0);
            return Optional.of(Elements.real(element, dtype, 0));
        }
        if (!Double.isFinite(value.doubleValue())) {
            return Optional.empty();
        }
        BigInteger whole =
                value instanceof BigInteger given ? given : new BigDecimal(value.doubleValue()).toBigInteger();
        Elements.putInteger(element, dtype, 0, whole.longValue());
        long bits = Elements.integer(element, dtype, 0);
        BigInteger held =
                dtype == DType.UINT64 ? new BigInteger(Long.toUnsignedString(bits)) : BigInteger.valueOf(bits);
        return value instanceof BigInteger || held.equals(whole) ? Optional.of(held) : Optional.empty();
    }
}
