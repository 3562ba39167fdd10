package io.warpline.graph;

import io.warpline.tensor.TensorType;
import java.util.List;

/** What a node computes, with its attributes. Ops are compared by value. */
public sealed interface Op
        permits ArrayOp, ReduceOp, OrderOp, SignalOp, Matmul, StructuredOp, Decomposition, LibraryOp, LoopOp, Fusion {
    /** One for each result. The inputs must be valid, which is the catalogue's to check. */
    List<TensorType> types(List<Node> inputs);

    /** Whether its nodes are a recipe for each element, which can be part of a formula, and have no memory of their own. */
    default boolean isFusible() {
        return false;
    }
}
