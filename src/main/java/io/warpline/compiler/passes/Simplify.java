package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;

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
    private Simplify() {}

    public static Graph apply(Graph graph) {
        if (graph.nodesOf(ArrayOp.Apply.class).noneMatch(Simplify::mayChange)) {
            return graph;
        }
        return graph.rewrite((builder, node, inputs) -> {
            Node copy = builder.add(node.op(), inputs);
            return node.op() instanceof ArrayOp.Apply apply ? simplify(copy, apply.operator()) : copy;
        });
    }

    /** Whether it has the form that some rule begins with. Most graphs have no such node, and are spared a copy. */
    private static boolean mayChange(Node node) {
        Node first = node.input(0);
        return first.op() instanceof ArrayOp.Constant
                || first.applies(Operator.FROM_PARTS)
                || (node.applies(Operator.CAST) && first.applies(Operator.CAST))
                || node.inputs().getLast().isConstant(1);
    }

    private static Node simplify(Node node, Operator operator) {
        Node first = node.input(0);
        Node last = node.inputs().getLast();
        if (isReal(node)
                && first.op() instanceof ArrayOp.Constant a
                && last.op() instanceof ArrayOp.Constant b
                && isReal(first)) {
            return fold(node, operator, held(a), held(b));
        }
        return switch (operator) {
            case CAST -> ofCast(node, first);
            case IMAGINARY ->
                first.applies(Operator.FROM_PARTS) ? first.input(1).broadcastTo(node.shape()) : node;
            case MULTIPLY, DIVIDE -> isReal(node) && last.isConstant(1) ? first : node;
            default -> node;
        };
    }

    private static Node ofCast(Node node, Node source) {
        if (source.applies(Operator.FROM_PARTS) && isReal(node)) {
            return source.input(0).broadcastTo(node.shape()).as(node.dtype());
        }
        if (source.applies(Operator.CAST) && node.dtype().isInexact()) {
            // A wider float holds the narrower exactly, so it adds no rounding.
            DType narrow = source.input(0).dtype();
            if (narrow.isInexact() && narrow.promote(source.dtype()) == source.dtype()) {
                return source.input(0).as(node.dtype());
            }
        }
        return node;
    }

    /** Rounding a float64 result of narrower floats gives what their own arithmetic would. */
    private static Node fold(Node node, Operator operator, double a, double b) {
        return switch (operator) {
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
