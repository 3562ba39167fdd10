package io.warpline.graph;

import io.warpline.plan.Matrices;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;

/** The products of matrices of one floating-point dtype, whose batch axes broadcast. */
public record Matmul(boolean allowTf32) implements Op {
    /** The sides must fit each other. */
    public static Node of(Node a, Node b, boolean allowTf32) {
        Node product = a.then(new Matmul(allowTf32), b);
        if (a.length(-1) == 0 || product.isEmpty()) {
            return a.number(0).broadcastTo(product.shape());
        }
        Matrices.requireCountable("A side of a matrix", Math.max(a.length(-1), Math.max(a.length(-2), b.length(-1))));
        return product;
    }

    @Override
    public List<TensorType> types(List<Node> inputs) {
        Node a = inputs.getFirst();
        Node b = inputs.getLast();
        Shape batch = a.batchShape().broadcast(b.batchShape()).orElseThrow();
        return List.of(new TensorType(a.dtype(), batch.append(a.length(-2), b.length(-1))));
    }
}
