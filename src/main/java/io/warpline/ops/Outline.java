package io.warpline.ops;

import io.warpline.tensor.TensorType;
import java.util.List;

/**
 * What lowering a whole job has found out, and what its parts are planned from.
 *
 * @param inputs none of which is bare any more
 */
record Outline(Graph graph, Capabilities capabilities, List<InputType> inputs, List<Node> nodes) {
    record Node(Batches batches, List<TensorType> outputs) {}
}
