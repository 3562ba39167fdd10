package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.plan.Failure;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;

/**
 * One use of an operation, as its lowering sees it.
 *
 * @param operation whose inputs are those that this call has
 * @param byName the nodes of those inputs, in their order
 * @param graph makes the nodes that come from no input
 * @param checks collects what only the job's data can tell
 */
public record Call(
        Operation operation,
        SequencedMap<String, Node> byName,
        Arguments arguments,
        Integers integers,
        GraphBuilder graph,
        Consumer<Graph.Check> checks) {
    /** For an operation with any number of outputs, before it makes them. */
    public static void requireRoomForOutputs(long count) {
        if (count > ColumnNames.MAX_COUNT) {
            throw Problem.tooLarge(
                    "An operation may have up to %d outputs, but this one would have %d.",
                    ColumnNames.MAX_COUNT, count);
        }
    }

    public boolean hasNumpyIntegers() {
        return integers == Integers.NUMPY;
    }

    /** Refuses a result of 8 or 16 bits. Sensor samples come in these dtypes, and would wrap around without a sign of it. */
    public Node notNarrow(Node result) {
        DType dtype = result.dtype();
        boolean isNarrow = !dtype.isInexact() && dtype != DType.BOOL && dtype.sizeBytes() < Integer.BYTES;
        if (isNarrow && !hasNumpyIntegers()) {
            throw Problem.invalid(
                    "The result would be %s, which wraps around easily. Use astype to widen the inputs first, or allow it with integers=numpy.",
                    dtype.label());
        }
        return result;
    }

    /** The parameter of an operation whose lengths can depend on the data. */
    public Optional<Long> size() {
        return get(Counted.SIZE).map(size -> Checks.within(Counted.SIZE.name(), size, 0, Shape.MAX_ELEMENTS));
    }

    public List<Node> inputs() {
        return List.copyOf(byName.values());
    }

    public Node input(String name) {
        return requireNonNull(byName.get(name));
    }

    public Optional<Node> optionalInput(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** The names of the inputs that follow the named ones. */
    public List<String> furtherNames() {
        return operation.inputs().stream()
                .filter(operation.inputNames()::isFurther)
                .toList();
    }

    /** An input that must have {@code minRank} axes or more. */
    public Node input(String name, int minRank) {
        Node input = input(name);
        if (input.rank() < minRank) {
            throw Problem.invalid(
                    "The input '%s' needs a rank of %d or more, but has shape %s.", name, minRank, input.shape());
        }
        return input;
    }

    /** An input that must be a batch of square matrices. */
    public Node square(String name) {
        Node input = input(name, 2);
        if (input.length(-1) != input.length(-2)) {
            throw Problem.invalid(
                    "The input '%s' must be square in its last two axes, but has shape %s.", name, input.shape());
        }
        return input;
    }

    /** An input that must not be complex. */
    public Node real(String name, int minRank) {
        Node input = input(name, minRank);
        if (input.dtype().isComplex()) {
            throw Problem.invalid(
                    "The input '%s' of %s must be real, but is %s. Take its real or its abs first.",
                    name, operation.name(), input.dtype().label());
        }
        return input;
    }

    /** An input that must have an integer dtype. */
    public Node whole(String name) {
        Node input = input(name);
        if (input.dtype().isInexact() || input.dtype() == DType.BOOL) {
            throw Problem.invalid(
                    "The input '%s' must hold integers, but is %s.",
                    name, input.dtype().label());
        }
        return input;
    }

    /** An input of any integer dtype, as int64. A uint64 too large for that stays too large to be an index. */
    public Node indices(String name) {
        Node input = whole(name);
        return (input.dtype() == DType.UINT64 ? input.apply(Operator.MINIMUM, input.number(0x1p62)) : input)
                .as(DType.INT64);
    }

    /** An axis of an input, counted from the front. */
    public int axis(long axis, String input) {
        return Checks.axis(axis, input, input(input).shape());
    }

    /** Different axes of an input, counted from the front. */
    public List<Integer> distinctAxes(List<Long> given, String input) {
        List<Integer> axes = new ArrayList<>();
        for (long axis : given) {
            if (axes.contains(axis(axis, input))) {
                throw Problem.invalid("Axis %d of the input '%s' is named twice.", axis(axis, input), input);
            }
            axes.add(axis(axis, input));
        }
        return axes;
    }

    /** The given axes of an input, or all of them. */
    public List<Integer> axesOrAll(Optional<List<Long>> given, String input) {
        return distinctAxes(
                given.orElseGet(() ->
                        LongStream.range(0, input(input).shape().rank()).boxed().toList()),
                input);
    }

    /** Refuses inputs that do not broadcast. */
    public void requireBroadcast() {
        List<Node> inputs = inputs();
        Shape joint = Shape.of();
        for (Node input : inputs) {
            joint = joint.broadcast(input.shape())
                    .orElseThrow(() -> Problem.invalid(
                            "The inputs %s, of shapes %s, do not broadcast. Counting from the last axis, each pair of lengths must be equal, or one of them 1.",
                            StringUtils.abbreviate(operation.inputs().toString(), Routine.MAX_LISTED_LENGTH),
                            StringUtils.abbreviate(
                                    inputs.stream().map(Node::shape).toList().toString(), Routine.MAX_LISTED_LENGTH)));
        }
    }

    /** An input that must broadcast to a shape, which it is given. */
    public Node broadcast(String name, Shape shape) {
        return fitting(name, shape).broadcastTo(shape);
    }

    /** The same, as it is. */
    public Node fitting(String name, Shape shape) {
        Node input = input(name);
        if (!input.shape().broadcastsTo(shape)) {
            throw Problem.invalid("The input '%s', of shape %s, does not broadcast to %s.", name, input.shape(), shape);
        }
        return input;
    }

    /** Refuses the job if {@code violation} is true anywhere. */
    @FormatMethod
    public void refuseIf(Node violation, String format, Object... values) {
        if (!violation.isEmpty()) {
            checks.accept(new Graph.Check(
                    violation.then(new ReduceOp.Violation()),
                    new Failure.OfJob(String.format(Locale.ROOT, format, values))));
        }
    }

    public <T> T get(Param<T> param) {
        return arguments.get(param);
    }
}
