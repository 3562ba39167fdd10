package io.warpline.graph;

import io.warpline.problem.Names;
import java.util.List;
import java.util.stream.Collectors;

/** Writes a graph as text, a line for each node: {@code %2 = add(%0, %1) : float32 (3, 4)}. */
final class GraphPrinter {
    private GraphPrinter() {}

    static String print(Graph graph) {
        StringBuilder text = new StringBuilder();
        for (Node node : graph.nodes()) {
            text.append(
                    "%" + node.id() + " = " + spell(node.op()) + (node.inputs().isEmpty() ? "" : names(node.inputs()))
                            + " : " + node.dtype().label() + " " + node.shape() + "\n");
        }
        graph.checks().forEach(check -> text.append("check(%" + check.node().id() + ")\n"));
        return text + "return" + names(graph.outputs()) + "\n";
    }

    private static String names(List<Node> nodes) {
        return nodes.stream().map(node -> "%" + node.id()).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String spell(Op op) {
        return switch (op) {
            case ArrayOp.Input input -> (input.isStored() ? "stored " : "") + "input " + input.position();
            case ArrayOp.Argument argument -> "number " + argument.index() + " of ";
            case ArrayOp.Constant constant -> Double.toString(constant.value());
            case ArrayOp.Apply apply -> Names.lower(apply.operator().name());
            case ArrayOp.Reindex reindex -> "view" + reindex.map();
            case ArrayOp.Reshape _ -> "reshape";
            case ReduceOp.Reduce reduce -> Names.lower(reduce.reducer().name()) + reduce.axes();
            default -> Names.lower(op.toString().replace("[]", ""));
        };
    }
}
