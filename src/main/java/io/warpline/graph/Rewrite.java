package io.warpline.graph;

import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * A pass that replaces the nodes of one kind of op.
 *
 * @param rule returns a node of the same type, or the node itself to leave it. It does not see the nodes that it makes.
 */
public record Rewrite<O extends Op>(Class<O> kind, BiFunction<Node, O, Node> rule) implements UnaryOperator<Graph> {
    @Override
    public Graph apply(Graph graph) {
        if (graph.nodes().stream().noneMatch(node -> kind.isInstance(node.op()))) {
            return graph;
        }
        return graph.rewrite((builder, node, inputs) -> {
            Node copy = builder.add(node.op(), inputs);
            return kind.isInstance(node.op()) ? rule.apply(copy, kind.cast(node.op())) : copy;
        });
    }
}
