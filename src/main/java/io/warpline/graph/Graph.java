package io.warpline.graph;

import io.warpline.plan.Failure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A finished graph: each node after its inputs, and none that nothing needs. Graphs that compute the same in the same way are equal. */
public final class Graph {
    /** A node whose data says whether the job has failed. */
    public record Check(Node node, Failure failure) {}

    /** What a pass does with each node. */
    public interface Rule {
        /** Returns what stands for a node in the new graph. {@code inputs} are there already. */
        Node apply(GraphBuilder graph, Node node, List<Node> inputs);
    }

    private final List<Node> nodes;
    private final List<Node> outputs;
    private final List<Check> checks;
    private final Map<Class<?>, List<Node>> byKind = new HashMap<>();

    /** Both are made when first needed. Two threads may each make one, and either will do. */
    private int hash;

    private @Nullable Readers readers;

    Graph(List<Node> nodes, List<Node> outputs, List<Check> checks) {
        this.nodes = List.copyOf(nodes);
        this.outputs = List.copyOf(outputs);
        this.checks = List.copyOf(checks);
        nodes.forEach(node -> byKind.computeIfAbsent(node.op().getClass(), _ -> new ArrayList<>())
                .add(node));
    }

    /** A node's id is its place here. */
    public List<Node> nodes() {
        return nodes;
    }

    /** Those whose op is of a kind, in no set order. */
    public Stream<Node> nodesOf(Class<? extends Op> kind) {
        return byKind.entrySet().stream()
                .filter(entry -> kind.isAssignableFrom(entry.getKey()))
                .flatMap(entry -> entry.getValue().stream());
    }

    public boolean hasLoops() {
        return byKind.containsKey(LoopOp.Exit.class);
    }

    /** By their positions. A pass drops none, so the job's tensors stay where they are. */
    public List<Node> inputs() {
        return nodesOf(ArrayOp.Input.class)
                .sorted(Comparator.comparingInt(node -> ((ArrayOp.Input) node.op()).position()))
                .toList();
    }

    public List<Node> outputs() {
        return outputs;
    }

    public List<Check> checks() {
        return checks;
    }

    /** The outputs, and then the checks' nodes. */
    public List<Node> roots() {
        return Stream.concat(outputs.stream(), checks.stream().map(Check::node)).toList();
    }

    /** The nodes that read one, in order, and once for each time that they do. */
    public List<Node> readersOf(Node node) {
        Readers known = readers;
        if (known == null) {
            known = new Readers(nodes);
            readers = known;
        }
        return known.of(node);
    }

    /** About what it takes on the heap. */
    public long heapBytes() {
        return nodes.stream().mapToLong(Node::heapBytes).sum();
    }

    public Graph rewrite(Rule rule) {
        return rewrite(rule, UnaryOperator.identity());
    }

    /** The same, with a last change to each output and check. */
    public Graph rewrite(Rule rule, UnaryOperator<Node> ofRoots) {
        GraphBuilder graph = new GraphBuilder(nodes.size());
        List<Node> copies = copyInto(graph, rule);
        UnaryOperator<Node> root = node -> {
            graph.setOrigin(node.origin());
            return ofRoots.apply(copies.get(node.id()));
        };
        return graph.finish(
                inputs().stream().map(input -> copies.get(input.id())).toList(),
                outputs.stream().map(root).toList(),
                checks.stream()
                        .map(check -> new Check(root.apply(check.node()), check.failure()))
                        .toList());
    }

    /** Applies a rule to every node in order, and returns what stands for each. */
    public List<Node> copyInto(GraphBuilder graph, Rule rule) {
        List<Node> copies = new ArrayList<>(nodes.size());
        for (Node node : nodes) {
            Node[] inputs = new Node[node.inputs().size()];
            Arrays.setAll(inputs, index -> copies.get(node.input(index).id()));
            graph.setOrigin(node.origin());
            copies.add(rule.apply(graph, node, List.of(inputs)));
        }
        return copies;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Graph graph
                        && nodes.size() == graph.nodes.size()
                        && haveSameIds(roots(), graph.roots())
                        && failures().equals(graph.failures())
                        && nodes.stream().allMatch(node -> {
                            Node twin = graph.nodes.get(node.id());
                            return node.op().equals(twin.op()) && haveSameIds(node.inputs(), twin.inputs());
                        }));
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            hash = computeHash();
        }
        return hash;
    }

    private int computeHash() {
        int sum = 0;
        for (Node node : nodes) {
            sum = 31 * sum + node.op().hashCode();
            for (Node input : node.inputs()) {
                sum = 31 * sum + input.id();
            }
        }
        return sum;
    }

    @Override
    public String toString() {
        return GraphPrinter.print(this);
    }

    private List<Failure> failures() {
        return checks.stream().map(Check::failure).toList();
    }

    private static boolean haveSameIds(List<Node> first, List<Node> second) {
        boolean same = first.size() == second.size();
        for (int index = 0; same && index < first.size(); index++) {
            same = first.get(index).id() == second.get(index).id();
        }
        return same;
    }
}
