package io.warpline.ops;

import io.warpline.graph.Node;
import java.util.Map;
import java.util.SequencedMap;

/**
 * What a call gives.
 *
 * @param outputs by name, with the count or the statuses last
 * @param paddings of the outputs that are to have their true length
 */
public record Results(SequencedMap<String, Node> outputs, Map<String, Padding> paddings) {
    /** Only the first {@code count} positions of the axis are part of the output. */
    public record Padding(int axis, Node count) {}
}
