package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Removes work without changing a bit of any result. As in every pass, dead nodes and common subexpressions go too.
 *
 * <pre>
 * float32(float64(x))   x        for a float32 x
 * real(a + b i)         a
 * x * 1, x / 1          x
 * float64(2) / 4        0.5
 * </pre>
 */
public final class Simplify {
    private record Rule(Predicate<Node> matches, UnaryOperator<Node> replacement) {}

    /** For element-wise nodes. The first that matches is applied. */
    private static final List<Rule> RULES = List.of(
            new Rule(Simplify::isOfRealConstants, Simplify::fold),
            new Rule(
                    node -> reads(node, Operator.CAST, Operator.FROM_PARTS) && isReal(node),
                    node -> part(node, 0).as(node.dtype())),
            new Rule(node -> reads(node, Operator.IMAGINARY, Operator.FROM_PARTS), node -> part(node, 1)),
            new Rule(
                    Simplify::castsAWidenedFloat, node -> node.input(0).input(0).as(node.dtype())),
            new Rule(Simplify::scalesByOne, node -> node.input(0)));

    private Simplify() {}

    /** Most graphs have no node that a rule matches, and are spared a copy. */
    public static Graph apply(Graph graph) {
        if (graph.nodesOf(ArrayOp.Apply.class).allMatch(node -> ruleFor(node) == null)) {
            return graph;
        }
        return graph.rewrite((builder, node, inputs) -> {
            Node copy = builder.add(node.op(), inputs);
            Rule rule = node.op() instanceof ArrayOp.Apply ? ruleFor(copy) : null;
            return rule == null ? copy : rule.replacement().apply(copy);
        });
    }

    private static @Nullable Rule ruleFor(Node node) {
        for (Rule rule : RULES) {
            if (rule.matches().test(node)) {
                return rule;
            }
        }
        return null;
    }

    private static boolean reads(Node node, Operator own, Operator ofInput) {
        return node.applies(own) && node.input(0).applies(ofInput);
    }

    private static Node part(Node reader, int index) {
        return reader.input(0).input(index).broadcastTo(reader.shape());
    }

    /** A wider float holds the narrower exactly, so it adds no rounding. */
    private static boolean castsAWidenedFloat(Node node) {
        if (!reads(node, Operator.CAST, Operator.CAST) || !node.dtype().isInexact()) {
            return false;
        }
        DType wide = node.input(0).dtype();
        DType narrow = node.input(0).input(0).dtype();
        return narrow.isInexact() && narrow.promote(wide) == wide;
    }

    private static boolean scalesByOne(Node node) {
        return (node.applies(Operator.MULTIPLY) || node.applies(Operator.DIVIDE))
                && isReal(node)
                && node.input(1).isConstant(1);
    }

    private static boolean isOfRealConstants(Node node) {
        return node.input(0).op() instanceof ArrayOp.Constant
                && node.inputs().getLast().op() instanceof ArrayOp.Constant
                && isReal(node)
                && isReal(node.input(0));
    }

    /** Rounding a float64 result of narrower floats gives what their own arithmetic would. */
    private static Node fold(Node node) {
        double a = held((ArrayOp.Constant) node.input(0).op());
        double b = held((ArrayOp.Constant) node.inputs().getLast().op());
        return switch (((ArrayOp.Apply) node.op()).operator()) {
            case CAST -> node.number(a);
            case ADD -> node.number(a + b);
            case SUBTRACT -> node.number(a - b);
            case MULTIPLY -> node.number(a * b);
            case DIVIDE -> node.number(a / b);
            default -> node;
        };
    }

    private static double held(ArrayOp.Constant constant) {
        MemorySegment element = MemorySegment.ofArray(new long[1]);
        Elements.put(element, constant.dtype(), 0, constant.value(), 0);
        return Elements.real(element, constant.dtype(), 0);
    }

    private static boolean isReal(Node node) {
        return node.dtype().kind() == DType.Kind.FLOAT;
    }
}
