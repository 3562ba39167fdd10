package io.warpline.cuda.fusion;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.fusion.Candidate.Trial;
import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Copies a graph, with a fused kernel in the place of each group. A node that lies between kernels is copied when it is read. */
final class Replacement {
    private final Graph graph;
    private final GraphBuilder builder;
    private final Map<Node, Trial> byMember = new HashMap<>();
    private final Map<Node, Node> copies = new HashMap<>();

    private Replacement(Graph graph, List<Trial> trials) {
        this.graph = graph;
        this.builder = new GraphBuilder(graph.nodes().size());
        trials.forEach(trial -> trial.candidate().members().forEach(member -> byMember.put(member, trial)));
    }

    static Graph of(Graph graph, List<Trial> trials) {
        return trials.isEmpty() ? graph : new Replacement(graph, trials).make();
    }

    private Graph make() {
        for (Node node : graph.nodes()) {
            Trial trial = byMember.get(Grouping.kernelOf(node));
            if (trial == null && !node.op().isFusible() && !Members.isTransparent(node)) {
                copyOf(node);
            } else if (trial != null && node.equals(trial.candidate().members().getLast())) {
                copyOf(trial.candidate().wanted().getFirst());
            }
        }
        return builder.finish(
                graph.inputs().stream().map(this::copyOf).toList(),
                graph.outputs().stream().map(this::copyOf).toList(),
                graph.checks().stream()
                        .map(check -> new Graph.Check(copyOf(check.node()), check.failure()))
                        .toList());
    }

    private Node copyOf(Node node) {
        if (!copies.containsKey(node)) {
            Trial trial = byMember.get(Grouping.kernelOf(node));
            if (trial == null) {
                List<Node> inputs = node.inputs().stream().map(this::copyOf).toList();
                builder.setOrigin(node.origin());
                copies.put(node, builder.add(node.op(), inputs));
            } else {
                List<Node> results = trial.candidate().addTo(builder, trial.op(), this::copyOf);
                for (int place = 0; place < results.size(); place++) {
                    copies.put(trial.candidate().wanted().get(place), results.get(place));
                }
            }
        }
        return requireNonNull(copies.get(node));
    }
}
