package io.warpline.ops;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.google.errorprone.annotations.FormatMethod;
import io.warpline.plan.Binding;
import io.warpline.plan.Buffer;
import io.warpline.plan.Expression;
import io.warpline.plan.Formula;
import io.warpline.plan.Instruction;
import io.warpline.plan.ItemStatus;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Matrices;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.plan.Split;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the values and steps that operations lower to. */
final class PlanBuilder {
    /** A reduction passes two walks to its kernel. With more operands than this, those have room for fewer axes. */
    private static final int MAX_OPERANDS_AT_ANY_RANK = 3;

    /** As in {@code reduce.cu}, less the job axis. */
    private static final int MAX_RANK_WITH_ANY_OPERANDS = 23;

    private final Capabilities capabilities;
    private final List<Buffer> values = new ArrayList<>();
    private final SortedMap<Integer, Buffer> inputs = new TreeMap<>();
    private final List<Primitive> steps = new ArrayList<>();
    private final List<Plan.Output> outputs = new ArrayList<>();
    private final List<Plan.Check> checks = new ArrayList<>();
    private int node;
    private @Nullable String step;

    PlanBuilder(Capabilities capabilities) {
        this.capabilities = capabilities;
    }

    Capabilities capabilities() {
        return capabilities;
    }

    /** The inputs are in the order of their positions. */
    View input(int position, InputType input) {
        Buffer value = newValue(input.type().dtype(), input.type().shape(), input.origin() == InputType.Origin.STORED);
        inputs.put(position, value);
        return View.of(value, input.type());
    }

    List<Integer> inputPositions() {
        return List.copyOf(inputs.keySet());
    }

    /** The checks that follow belong to this node of the graph. */
    void beginNode(int index, @Nullable String id) {
        node = index;
        step = id;
    }

    /** A new dense tensor, which some step must fill. */
    View allocate(DType dtype, Shape shape) {
        return View.dense(newValue(dtype, shape, false), shape);
    }

    /** Some step must fill them. */
    Matrices matrices(DType dtype, Shape batch, long rows, long columns) {
        Checks.fitsInt(
                "The number of elements in one matrix",
                Shape.of(Math.max(rows, 1), Math.max(columns, 1)).elementCount());
        return new Matrices(allocate(dtype, batch.append(columns, rows)).value(), batch, (int) rows, (int) columns);
    }

    View zeros(DType dtype, Shape shape) {
        View zeros = allocate(dtype, shape);
        add(new Primitive.Zero(zeros.value()), zeros);
        return zeros;
    }

    /** Adds a step, unless what it writes is empty. */
    void add(Primitive step, View written) {
        if (!written.isEmpty()) {
            steps.add(step);
        }
    }

    /** Adds a step that takes the whole of {@code source}. If that is a stored tensor, the jobs share its results. */
    void addReading(View source, Primitive step, View... written) {
        if (source.isEmpty()) {
            return;
        }
        steps.add(step);
        if (source.value().isShared()) {
            Stream.of(written).forEach(result -> add(new Primitive.Repeat(result.value()), result));
        }
    }

    /** Writes {@code source} into {@code target}, broadcast to its shape and converted to its dtype. */
    void assign(View target, Expression source) {
        Formula formula = new Formula(source.as(target.dtype()));
        List<Integer> order =
                inMemoryOrder(target, IntStream.range(0, target.rank()).boxed().toList());
        LoopNest walk = LoopNest.overJobs(Stream.concat(
                        formula.operands().stream().map(operand -> operand.broadcastTo(target.shape())),
                        Stream.of(target))
                .map(view -> view.select(order))
                .toArray(View[]::new));
        add(new Primitive.Map(formula, walk, target.value()), target);
    }

    /** A new dense tensor with the elements of {@code source}, which a step may overwrite. */
    View copyOf(Expression source) {
        View copy = allocate(source.dtype(), source.shape());
        assign(copy, source);
        return copy;
    }

    /** {@code source} itself if it is a view, and otherwise its elements, computed once. */
    View view(Expression source) {
        return source instanceof View view ? view : copyOf(source);
    }

    /** {@code source} itself if it is a dense view, and otherwise a copy that is. It may be a stored tensor. */
    View rowMajor(Expression source) {
        return source instanceof View view && view.isDense() ? view : copyOf(source);
    }

    /** The same for a step that takes a whole value, and so needs each job to have its own. */
    View dense(Expression source) {
        return source instanceof View view && view.value().isShared() ? copyOf(source) : rowMajor(source);
    }

    /** The same elements in row-major order, in another shape. */
    View reshape(Expression source, Shape shape) {
        return View.dense(rowMajor(source).value(), shape);
    }

    View flatten(Expression source) {
        return reshape(source, Shape.of(source.shape().elementCount()));
    }

    /**
     * Folds {@code source} over some axes, which stay in the result with length 1. Without elements, a product is 1 and all
     * else 0.
     */
    View reduce(Reducer reducer, Expression source, List<Integer> axes, DType dtype) {
        Shape shape = source.shape();
        long[] lengths = shape.lengths();
        axes.forEach(axis -> lengths[axis] = 1);
        View result = allocate(dtype, Shape.of(lengths));
        if (shape.elementCount() == 0) {
            assign(result, result.number(reducer == Reducer.PRODUCT ? 1 : 0));
            return result;
        }
        DType total = reducer.totalDtype(source.dtype());
        Formula formula = new Formula(source.as(total));
        if (formula.operands().isEmpty()
                || (formula.operands().size() > MAX_OPERANDS_AT_ANY_RANK
                        && shape.rank() > MAX_RANK_WITH_ANY_OPERANDS)) {
            formula = new Formula(copyOf(source).as(total));
        }
        List<View> operands = formula.operands().stream()
                .map(operand -> operand.broadcastTo(shape))
                .toList();
        View leading = Collections.max(
                operands,
                Comparator.comparingLong(operand -> axes.stream()
                        .filter(axis -> operand.axis(axis).stride() != 0)
                        .count()));
        List<Integer> order = reducer.findsPosition() ? axes : inMemoryOrder(leading, axes);
        LoopNest kept = LoopNest.overJobs(
                operands.stream().map(operand -> operand.without(axes)).toArray(View[]::new));
        LoopNest reduced = LoopNest.within(
                operands.stream().map(operand -> operand.select(order).axes()).toList());
        add(new Primitive.Reduce(reducer, formula, kept, reduced, result.value()), result);
        return result;
    }

    /** {@link #reduce} over the last {@code count} axes. */
    View reduceLast(Reducer reducer, Expression source, int count, DType dtype) {
        int rank = source.shape().rank();
        return reduce(
                reducer, source, IntStream.range(rank - count, rank).boxed().toList(), dtype);
    }

    void output(String name, Expression output, boolean isStatus) {
        View dense = dense(output);
        boolean isTaken = inputs.containsValue(dense.value())
                || outputs.stream().anyMatch(earlier -> earlier.value().equals(dense.value()));
        outputs.add(new Plan.Output(
                name,
                new TensorType(output.dtype(), output.shape()),
                (isTaken ? copyOf(dense) : dense).value(),
                isStatus));
    }

    /** Fails the job if any of these {@link ItemStatus} numbers, about the matrices of an input, is a failure. */
    void check(Expression status, String input) {
        addCheck(dense(status).value(), status.shape(), numbers -> ItemStatus.requireNoFailure(numbers, input));
    }

    /** Refuses the job if {@code violation} is true anywhere, which only its data can tell. */
    @FormatMethod
    void refuseIf(Expression violation, String format, Object... arguments) {
        View found = reduceLast(Reducer.MAX, violation, violation.shape().rank(), DType.BOOL);
        addCheck(found.value(), null, flags -> {
            // A job that was split has a flag for each part.
            for (byte flag : flags.toArray(JAVA_BYTE)) {
                if (flag != 0) {
                    throw Problem.invalid(format, arguments);
                }
            }
        });
    }

    int stepCount() {
        return steps.size();
    }

    /** {@code outline} is null if it cannot be split, and {@code whole} is the plan whose bits this part of it must give. */
    Plan build(@Nullable Outline outline, @Nullable Plan whole) {
        Plan.Contents contents = new Plan.Contents(
                List.copyOf(values),
                inputs.values().stream()
                        .map(input -> new Binding(
                                input, input.isShared() ? Binding.Place.DEVICE : Binding.Place.HOST, !input.isShared()))
                        .toList(),
                IntStream.range(0, steps.size())
                        .mapToObj(index -> new Instruction(steps.get(index), modelOf(index, whole), false))
                        .toList(),
                List.copyOf(outputs),
                List.copyOf(checks));
        if (outline == null) {
            return new Plan(contents, List::of, 0);
        }
        Plan unsplit = new Plan(contents, List::of, 0);
        return new Plan(
                contents,
                () -> BatchAxis.allOf(outline).stream()
                        .<Split>map(axis -> new GraphSplit(unsplit, outline, axis))
                        .toList(),
                outline.nodes().size());
    }

    private Primitive modelOf(int index, @Nullable Plan whole) {
        Primitive own = steps.get(index);
        if (whole == null) {
            return own;
        }
        long earlier = steps.subList(0, index).stream()
                .filter(own.getClass()::isInstance)
                .count();
        return whole.primitives().stream()
                .filter(own.getClass()::isInstance)
                .skip(earlier)
                .findFirst()
                .orElse(own);
    }

    private Buffer newValue(DType dtype, Shape shape, boolean shared) {
        values.add(new Buffer(values.size(), dtype, shape.elementCount(), shared));
        return values.getLast();
    }

    private void addCheck(Buffer value, @Nullable Shape batch, Consumer<MemorySegment> test) {
        String id = step;
        int number = (int)
                checks.stream().filter(check -> check.key().node() == node).count();
        Consumer<MemorySegment> testOfStep = data -> {
            try {
                test.accept(data);
            } catch (Problem problem) {
                throw problem.inStep(id);
            }
        };
        checks.add(new Plan.Check(new Plan.Check.Key(node, number), value, batch, testOfStep));
    }

    private static List<Integer> inMemoryOrder(View view, List<Integer> axes) {
        return axes.stream()
                .sorted(Comparator.comparingLong(
                        axis -> -Math.abs(view.axis(axis).stride())))
                .toList();
    }
}
