package io.warpline.compiler.passes;

import static java.util.Objects.requireNonNull;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Node;
import io.warpline.plan.Axis;
import io.warpline.plan.Buffer;
import io.warpline.plan.Formula;
import io.warpline.plan.Operator;
import io.warpline.plan.Term;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a node as a formula of the nodes in memory beneath it. Views are pushed down through the element-wise nodes on the way, and
 * become the strides of the operands.
 */
final class FormulaBuilder {
    /** The views between the root and a node, innermost first. */
    private record Path(Node view, @Nullable Path outer) {}

    private record Visit(Node node, @Nullable Path path) {}

    private final Shape shape;
    private final Function<Node, Buffer> buffers;
    private final Map<Term, Integer> terms = new LinkedHashMap<>();
    private final Map<Visit, Integer> visited = new HashMap<>();
    private final Map<Node, Integer> constantPlaces = new HashMap<>();
    private final List<View> operands = new ArrayList<>();
    private final List<Double> constants = new ArrayList<>();
    private final List<Integer> origins = new ArrayList<>();
    private final int result;
    private boolean isStrided = true;

    /** {@code buffers} has the memory of each node that is not fusible. */
    FormulaBuilder(Node root, Function<Node, Buffer> buffers) {
        this.shape = root.shape();
        this.buffers = buffers;
        this.result = termOf(root, null);
    }

    /** False if it reshapes elements that are not evenly spaced, which takes a copy. */
    boolean isStrided() {
        return isStrided;
    }

    /** The origins of the nodes that it covers. */
    List<Integer> origins() {
        return origins;
    }

    Formula build() {
        return new Formula(List.copyOf(terms.keySet()), List.copyOf(operands), List.copyOf(constants));
    }

    /** With its result converted to a dtype. */
    Formula build(DType dtype) {
        List<Term> all = new ArrayList<>(terms.keySet());
        if (all.get(result).dtype() != dtype) {
            all.add(new Term.Apply(dtype, Operator.CAST, List.of(result)));
        }
        return new Formula(List.copyOf(all), List.copyOf(operands), List.copyOf(constants));
    }

    private int termOf(Node node, @Nullable Path path) {
        Visit visit = new Visit(node, path);
        Integer place = visited.get(visit);
        if (place == null) {
            place = node.isView()
                    ? termOf(node.input(0), new Path(node, path))
                    : terms.computeIfAbsent(spell(node, path), _ -> terms.size());
            visited.put(visit, place);
            if (node.op().isFusible()) {
                origins.add(node.origin());
            }
        }
        return place;
    }

    private Term spell(Node node, @Nullable Path path) {
        return switch (node.op()) {
            case ArrayOp.Constant constant -> new Term.Constant(node.dtype(), constantOf(node, constant.value()));
            case ArrayOp.Argument argument ->
                new Term.Argument(
                        node.dtype(),
                        operandOf(View.dense(buffers.apply(node.input(0)), Shape.of()), null),
                        constantOf(node, argument.index()));
            case ArrayOp.Iota _ -> new Term.Position(operandOf(View.dense(Buffer.NONE, node.shape()), path));
            case ArrayOp.Lookup(int axis) -> {
                View source = requireNonNull(node.input(0).viewOfMemory(buffers));
                Axis along = source.axis(axis);
                int operand = operandOf(source.slice(axis, 0, 1), path);
                yield new Term.Lookup(
                        node.dtype(),
                        operand,
                        constantOf(node, (double) along.length(), (double) along.stride()),
                        termOf(node.input(1), path));
            }
            case ArrayOp.Apply apply -> {
                List<Integer> arguments = new ArrayList<>(node.inputs().size());
                node.inputs().forEach(input -> arguments.add(termOf(input, path)));
                yield new Term.Apply(node.dtype(), apply.operator(), List.copyOf(arguments));
            }
            default -> new Term.Load(node.dtype(), operandOf(View.dense(buffers.apply(node), node.shape()), path));
        };
    }

    private int operandOf(View leaf, @Nullable Path path) {
        View view = leaf;
        for (Path at = path; at != null && isStrided; at = at.outer()) {
            View next = at.view().applyTo(view.broadcastTo(at.view().input(0).shape()));
            isStrided = next != null;
            view = next == null ? view : next;
        }
        view = view.broadcastTo(shape);
        int known = operands.indexOf(view);
        if (known < 0) {
            operands.add(view);
        }
        return known < 0 ? operands.size() - 1 : known;
    }

    private int constantOf(Node owner, double... values) {
        return constantPlaces.computeIfAbsent(owner, _ -> {
            DoubleStream.of(values).forEach(constants::add);
            return constants.size() - values.length;
        });
    }
}
