package io.warpline.graph;

import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;

/**
 * A pass that replaces the nodes of one kind of op that it wants. It copies only a graph that has one.
 *
 * @param rule returns a node of the same type. It does not see the nodes that it makes.
 */
public record Rewrite<O extends Op>(Class<O> kind, BiPredicate<Node, O> wants, BiFunction<Node, O, Node> rule)
        implements UnaryOperator<Graph> {
    /** Of every such node. */
    public Rewrite(Class<O> kind, BiFunction<Node, O, Node> rule) {
        this(kind, (_, _) -> true, rule);
    }

    @Override
    public Graph apply(Graph graph) {
        if (graph.nodesOf(kind).noneMatch(this::takes)) {
            return graph;
        }
        return graph.rewrite((builder, node, inputs) -> {
            Node copy = builder.add(node.op(), inputs);
            return takes(node) ? rule.apply(copy, kind.cast(node.op())) : copy;
        });
    }

    private boolean takes(Node node) {
        return kind.isInstance(node.op()) && wants.test(node, kind.cast(node.op()));
    }
}
