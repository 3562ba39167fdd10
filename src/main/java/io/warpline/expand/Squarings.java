package io.warpline.expand;

import io.warpline.graph.LoopBuilder;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.List;

/** What the ways to an exponential share: measuring a matrix to count its halvings, and squaring as often afterwards. */
final class Squarings {
    private Squarings() {}

    /** Squares each matrix as often as its own count says. */
    static Node squared(Node matrices, Node counts, int most) {
        LoopBuilder loop = new LoopBuilder(matrices.graph(), most);
        Node power = loop.carry(matrices);
        Node left = loop.carry(counts);
        Node isDue = left.greaterThan(0);
        return loop.finish(
                        isDue.reduceLast(Reducer.MAX, isDue.rank(), DType.BOOL),
                        List.of(isDue.choose(product(power, power), power), left.plus(-1)),
                        List.of(power))
                .getLast();
    }

    static Node wholeAndPositive(Node x) {
        return x.apply(Operator.CEIL).apply(Operator.MAXIMUM, x.number(0));
    }

    /** The largest sum of a column's sizes. It keeps the rank. */
    static Node norm(Node a) {
        return a.abs()
                .reduce(Reducer.SUM, List.of(a.rank() - 2), DType.FLOAT64)
                .reduce(Reducer.MAX, List.of(a.rank() - 1), DType.FLOAT64);
    }

    static Node root(Node x, int degree) {
        return x.apply(Operator.POWER, x.number(1.0 / degree));
    }

    static Node product(Node a, Node b) {
        return a.then(new Matmul(false), b);
    }
}
