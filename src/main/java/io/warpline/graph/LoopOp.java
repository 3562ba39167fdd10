package io.warpline.graph;

import io.warpline.plan.Primitive;
import io.warpline.tensor.TensorType;
import java.util.List;

/**
 * The ops that frame a loop, which {@link LoopBuilder} makes. The loop's other nodes lie in the same graph as all the rest, so every
 * pass works on them. A node is inside a loop if it depends on a value that the loop carries, so work that no trip changes runs once.
 */
public sealed interface LoopOp extends Op {
    /** The loop's own copy of its input, which is the counter of {@link Primitive.LoopTest}. The number tells loops apart. */
    record Enter(int number, long maxTrips) implements LoopOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }

    /** Of the {@link Enter} and a first value: the value that the current trip began with. */
    record Carried(int place) implements LoopOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getLast().type());
        }
    }

    /** Of the {@link Enter}, and the values that a job leaves with. The first of those is the condition, if there is one. */
    record Test(boolean hasCondition) implements LoopOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return List.of(inputs.getFirst().type());
        }
    }

    /** Of the {@link Test}, every {@link Carried}, and then the next value of each. Its results are the values at the last test. */
    record Exit() implements LoopOp {
        @Override
        public List<TensorType> types(List<Node> inputs) {
            return inputs.getFirst().inputs().stream().skip(1).map(Node::type).toList();
        }

        public static List<Node> carriedOf(Node exit) {
            return exit.inputs().subList(1, exit.inputs().size() / 2 + 1);
        }

        public static List<Node> nextOf(Node exit) {
            return exit.inputs()
                    .subList(exit.inputs().size() / 2 + 1, exit.inputs().size());
        }
    }
}
