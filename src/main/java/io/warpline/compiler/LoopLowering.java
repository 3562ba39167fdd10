package io.warpline.compiler;

import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.LoopBuilder;
import io.warpline.graph.Node;
import io.warpline.plan.Failure;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lowers one loop of a pipeline: checks what its steps give it, and brings their failures out of it. */
final class LoopLowering {
    private final LoopBuilder loop;
    private final long maxTrips;
    private final SequencedMap<String, Node> carried = new LinkedHashMap<>();
    private final List<Node> next = new ArrayList<>();
    private final List<Node> wanted = new ArrayList<>();
    private final List<Node> results = new ArrayList<>();
    private @Nullable Node unfinished;

    LoopLowering(GraphBuilder graph, long maxTrips, SequencedMap<String, Node> first) {
        this.loop = new LoopBuilder(graph, maxTrips);
        this.maxTrips = maxTrips;
        first.forEach((name, value) -> carried.put(name, loop.carry(value)));
        wanted.addAll(carried.values());
    }

    /** What its steps read. */
    SequencedMap<String, Node> carried() {
        return carried;
    }

    /** Takes the next value of each that it carries. */
    void update(Map<String, Node> values) {
        carried.forEach((name, old) -> {
            Node value = values.getOrDefault(name, old);
            if (!value.type().equals(old.type())) {
                throw Problem.invalid(
                        "The loop carries '%s' as %s of shape %s, but its next value is %s of shape %s. A carried value must keep its dtype and shape.",
                        name, old.dtype().label(), old.shape(), value.dtype().label(), value.shape());
            }
            next.add(value);
        });
    }

    /**
     * For flags or statuses that are 0 where all is well. Once the loop is finished, the result gives the first that each element
     * had in any trip.
     *
     * @param ofCondition whether the condition depends on their step, which then also runs before the last test
     */
    Supplier<Node> firstFailureOf(Node flags, boolean ofCondition) {
        if (!loop.varies(flags)) {
            return () -> flags;
        }
        Node earlier = loop.carry(flags.graph().zeros(flags.type()));
        next.add(earlier.choose(earlier, flags));
        int place = wanted.size();
        wanted.add(ofCondition ? next.getLast() : earlier);
        return () -> results.get(place);
    }

    /** Returns the last values of those that it carries. */
    SequencedMap<String, Node> finish(@Nullable Node condition) {
        if (condition != null
                && (condition.dtype() != DType.BOOL || condition.shape().elementCount() != 1)) {
            throw Problem.invalid(
                    "A loop's condition must be one bool, but is %s of shape %s. Make one with a comparison, and with any or all.",
                    condition.dtype().label(), condition.shape());
        }
        results.addAll(loop.finish(condition == null ? null : condition.reshape(Shape.of()), next, wanted));
        unfinished = condition == null ? null : results.removeFirst();
        SequencedMap<String, Node> last = new LinkedHashMap<>();
        carried.keySet().forEach(name -> last.put(name, results.get(last.size())));
        return last;
    }

    /** Of a finished loop that has a condition: that this did not hold at the last test. */
    Optional<Graph.Check> check() {
        return Optional.ofNullable(unfinished).map(flag -> new Graph.Check(flag, new Failure.OfLoop(maxTrips)));
    }
}
