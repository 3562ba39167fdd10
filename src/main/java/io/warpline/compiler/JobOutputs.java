package io.warpline.compiler;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Node;
import io.warpline.ops.Results;
import io.warpline.plan.TrueLengths;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Collects the outputs of a job's graph: the job's own, and then the counts of those whose length depends on the data. */
final class JobOutputs {
    private final List<String> names = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();
    private final Map<Node, Integer> counts = new LinkedHashMap<>();
    private final Map<Integer, TrueLengths.Counted> counted = new HashMap<>();

    void add(String name, Node node) {
        names.add(name);
        nodes.add(node);
    }

    void add(String name, Node padded, Results.Padding padding) {
        counts.putIfAbsent(padding.count(), counts.size());
        counted.put(nodes.size(), new TrueLengths.Counted(padding.axis(), counts.getOrDefault(padding.count(), 0)));
        add(name, compacted(padded, padding));
    }

    List<String> names() {
        return List.copyOf(names);
    }

    List<Node> nodes() {
        return Stream.concat(nodes.stream(), counts.keySet().stream()).toList();
    }

    TrueLengths trueLengths() {
        return new TrueLengths(Map.copyOf(counted), counts.size());
    }

    /** Closes the gaps that padding leaves between rows, so that the true result is a prefix of the buffer and the host copies nothing. The rest need not be computed. */
    private static Node compacted(Node padded, Results.Padding padding) {
        long[] lengths = padded.shape().lengths();
        long rows = Shape.of(Arrays.copyOf(lengths, padding.axis())).elementCount();
        Node count = padding.count();
        if (padded.isEmpty() || (rows == 1 && !padded.op().isFusible())) {
            return padded;
        }
        if (rows == 1) {
            return padded.then(new ArrayOp.Prefix(padding.axis()), count);
        }
        long rowElements = padded.shape().elementCount() / rows;
        long entryElements = rowElements / lengths[padding.axis()];
        Node trueRow = count.times(count.number((double) entryElements));
        Node flat = padded.flatten();
        Node target = flat.indices(0);
        Node source = target.floorDividedBy(trueRow)
                .times(count.number((double) rowElements))
                .plus(target.remainder(trueRow));
        return flat.lookUp(0, source)
                .then(new ArrayOp.Prefix(0), trueRow.times(count.number((double) rows)))
                .reshape(padded.shape());
    }
}
