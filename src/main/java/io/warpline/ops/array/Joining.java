package io.warpline.ops.array;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Operations that join several tensors, part one, or bring several to one shape. */
public final class Joining {
    private enum Indexing {
        XY,
        IJ
    }

    /** Each round is nodes of its own, and can double the values, so more would pass the range of float64. */
    private static final int MAX_ROUNDS = 1024;

    private static final Param<Optional<Long>> JOINED_AXIS = Param.integer(
                    "axis", "The axis to join along. With none, all are flattened first.")
            .optional()
            .byDefault("0");
    private static final Param<Long> NEW_AXIS =
            Param.integer("axis", "Where the new axis lies in the result.").byDefault("0");
    private static final Param<Long> PARTED_AXIS =
            Param.integer("axis", "The axis to take apart.").byDefault("0");
    private static final Param<Optional<Long>> NUM = Param.integer(
                    "num", "The length that the axis must have, which is the number of outputs.")
            .optional();
    private static final Param<Indexing> INDEXING = Param.choice(
            "indexing",
            Indexing.XY,
            "With ij, the axes are in the order of the inputs. With xy, the first two are swapped.");
    private static final Param<Long> N = Param.integer(
                    "n", "How often to take differences. While elements remain, up to " + MAX_ROUNDS + ".")
            .byDefault("1");
    private static final Param<Long> AXIS = Param.integer("axis", "The axis along which elements are neighbours.")
            .byDefault("-1");

    public static final List<Operation> OPERATIONS = List.of(
            ofAnyNumber("concat", "Joins the inputs end to end, along one of their axes.")
                    .example("axis=1", "2 3, 2 1")
                    .params(JOINED_AXIS)
                    .result(Joining::concat),
            ofAnyNumber("stack", "Joins inputs of one shape along a new axis.")
                    .example("axis=1", "2 3, 2 3, 2 3")
                    .params(NEW_AXIS)
                    .result(Joining::stack),
            Operation.named("unstack", "An output for each position of an axis.")
                    .example("axis=1", "4 3")
                    .params(PARTED_AXIS, NUM)
                    .anyOutputs()
                    .lowering(Joining::unstack),
            ofAnyNumber("broadcast_arrays", "Each input in the shape that all broadcast to.")
                    .example("", "3 1, 4")
                    .anyOutputs()
                    .lowering(call -> {
                        call.requireBroadcast();
                        return broadcast(call.inputs());
                    }),
            ofAnyNumber("meshgrid", "The coordinates of every point of a grid, from those along each of its axes.")
                    .example("", "3, 4")
                    .params(INDEXING)
                    .anyOutputs()
                    .lowering(Joining::meshgrid),
            Operation.named(
                            "diff",
                            "Each element less the one before it, after joining prepend and append to the ends.")
                    .example("n=2", "3 6, 3 1")
                    .optionalInputs("prepend", "append")
                    .withWeakNumbers()
                    .params(N, AXIS)
                    .result(Joining::differences));

    private Joining() {}

    private static Operation.Declaration ofAnyNumber(String name, String summary) {
        return Operation.named(name, summary).inputs().furtherInputs(1);
    }

    private static Node concat(Call call) {
        Optional<Long> given = call.get(JOINED_AXIS);
        SequencedMap<String, Node> parts = new LinkedHashMap<>();
        call.furtherNames()
                .forEach(name ->
                        parts.put(name, given.isEmpty() ? call.input(name).flatten() : call.input(name, 1)));
        return join(
                parts,
                Checks.axis(
                        given.orElse(0L),
                        parts.firstEntry().getKey(),
                        parts.firstEntry().getValue().shape()));
    }

    private static Node join(SequencedMap<String, Node> parts, int axis) {
        Node first = parts.firstEntry().getValue();
        parts.forEach((name, part) -> {
            if (part.rank() != first.rank()
                    || !part.shape().with(axis, 0).equals(first.shape().with(axis, 0))) {
                throw Problem.invalid(
                        "The inputs '%s', of shape %s, and '%s', of shape %s, must differ only along axis %d.",
                        parts.firstEntry().getKey(), first.shape(), name, part.shape(), axis);
            }
        });
        return first.concat(axis, parts.values().stream().skip(1).toArray(Node[]::new));
    }

    private static Node stack(Call call) {
        Node first = call.inputs().getFirst();
        int rank = first.rank() + 1;
        int axis = Math.floorMod(Checks.within("axis", call.get(NEW_AXIS), -rank, rank - 1L), rank);
        SequencedMap<String, Node> parts = new LinkedHashMap<>();
        call.byName().forEach((name, input) -> {
            if (!input.shape().equals(first.shape())) {
                throw Problem.invalid(
                        "The inputs must have one shape, but the first has %s and '%s' has %s.",
                        first.shape(), name, input.shape());
            }
            parts.put(name, input.expand(axis));
        });
        return join(parts, axis);
    }

    private static List<Node> unstack(Call call) {
        Node x = call.input("x", 1);
        int axis = call.axis(call.get(PARTED_AXIS), "x");
        long count = call.get(NUM).orElse(x.length(axis));
        if (count != x.length(axis)) {
            throw Problem.invalid(
                    "The parameter 'num' is %d, but axis %d of the input 'x' has length %d. They must be equal.",
                    count, axis, x.length(axis));
        }
        Call.requireRoomForOutputs(count);
        return LongStream.range(0, count)
                .mapToObj(index -> x.slice(axis, index, 1).without(List.of(axis)))
                .toList();
    }

    private static List<Node> meshgrid(Call call) {
        List<Node> inputs = call.inputs();
        List<Integer> axes =
                new ArrayList<>(IntStream.range(0, inputs.size()).boxed().toList());
        if (call.get(INDEXING) == Indexing.XY && inputs.size() > 1) {
            Collections.swap(axes, 0, 1);
        }
        return broadcast(IntStream.range(0, inputs.size())
                .mapToObj(number -> inputs.get(number).flatten().appendAxes(inputs.size() - 1 - axes.get(number)))
                .toList());
    }

    private static List<Node> broadcast(List<Node> nodes) {
        Shape joint = nodes.stream()
                .map(Node::shape)
                .reduce(Shape.of(), (first, second) -> first.broadcast(second).orElseThrow());
        return nodes.stream().map(node -> node.broadcastTo(joint)).toList();
    }

    /** As in NumPy, no differences leave x without its ends, and those of bools say whether two differ. */
    private static Node differences(Call call) {
        Node given = call.input("x", 1);
        int axis = call.axis(call.get(AXIS), "x");
        long n = Checks.within("n", call.get(N), 0, Long.MAX_VALUE);
        if (n == 0) {
            return given;
        }
        UnaryOperator<Node> asEnd =
                end -> end.rank() == 0 ? end.broadcastTo(given.shape().with(axis, 1)) : end;
        SequencedMap<String, Node> parts = new LinkedHashMap<>();
        for (String name : List.of("prepend", "x", "append")) {
            call.optionalInput(name).map(asEnd).ifPresent(part -> parts.put(name, part));
        }
        Node x = call.notNarrow(join(parts, axis));
        if (n >= x.length(axis) || x.isEmpty()) {
            return x.slice(axis, 0, Math.max(0, x.length(axis) - n));
        }
        Checks.within("n", n, 0, MAX_ROUNDS);
        Operator difference = x.dtype() == DType.BOOL ? Operator.NOT_EQUAL : Operator.SUBTRACT;
        for (long round = 0; round < n; round++) {
            long count = x.length(axis) - 1;
            x = x.slice(axis, 1, count).apply(difference, x.slice(axis, 0, count));
        }
        return x;
    }
}
