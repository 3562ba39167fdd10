package io.warpline.graph;

import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import java.util.List;

/** Several kernels that a back end has made into one. Its inputs are views of memory, or of an {@link ArrayOp.Iota}. */
public non-sealed interface Fusion extends Op {
    /** Those along which it can be cut with no change to any bit. */
    List<Dimension> dimensions(Node node);

    /** The {@linkplain Node#origin origins} of the nodes that it stands for. */
    List<Integer> origins();

    Primitive primitiveOf(List<View> inputs, List<View> results);
}
