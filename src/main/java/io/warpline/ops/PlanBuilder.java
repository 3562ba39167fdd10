package io.warpline.ops;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.google.errorprone.annotations.FormatMethod;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collects the values and steps that operations lower to. */
final class PlanBuilder {
    /** A reduction passes two walks to its kernel, and these fill the room for its parameters. */
    private static final int MAX_REDUCED_OPERANDS = 3;

    private final Capabilities capabilities;
    private final List<Value> values = new ArrayList<>();
    private final List<Value> inputs = new ArrayList<>();
    private final List<Primitive> steps = new ArrayList<>();
    private final List<Plan.Output> outputs = new ArrayList<>();
    private final List<Plan.Check> checks = new ArrayList<>();

    PlanBuilder(Capabilities capabilities) {
        this.capabilities = capabilities;
    }

    Capabilities capabilities() {
        return capabilities;
    }

    View input(TensorType type) {
        Value value = allocate(type.dtype(), type.shape()).value();
        inputs.add(value);
        return View.of(value, type);
    }

    /** A new dense tensor, which some step must fill. */
    View allocate(DType dtype, Shape shape) {
        Value value = new Value(values.size(), dtype, shape.elementCount());
        values.add(value);
        return View.dense(value, shape);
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

    /** Writes {@code source} into {@code target}, broadcast to its shape and converted to its dtype. */
    void assign(View target, Expression source) {
        Formula formula = new Formula(source.as(target.dtype()));
        List<Integer> order =
                inMemoryOrder(target, IntStream.range(0, target.rank()).boxed().toList());
        Walk walk = Walk.overJobs(Stream.concat(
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

    /** {@code source} itself if it is a dense view, and otherwise a copy that is. */
    View dense(Expression source) {
        return source instanceof View view && view.isDense() ? view : copyOf(source);
    }

    /** The same elements in row-major order, in another shape. */
    View reshape(Expression source, Shape shape) {
        return View.dense(dense(source).value(), shape);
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
        if (formula.operands().size() > MAX_REDUCED_OPERANDS) {
            formula = new Formula(copyOf(source).as(total));
        }
        List<View> operands = formula.operands().stream()
                .map(operand -> operand.broadcastTo(shape))
                .toList();
        List<Integer> order = reducer.findsPosition() ? axes : inMemoryOrder(operands.getFirst(), axes);
        Walk kept = Walk.overJobs(
                operands.stream().map(operand -> operand.without(axes)).toArray(View[]::new));
        Walk reduced = Walk.within(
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

    void output(String name, Expression output) {
        outputs.add(new Plan.Output(
                name,
                new TensorType(output.dtype(), output.shape()),
                dense(output).value()));
    }

    /** Fails the job if any of these {@link ItemStatus} numbers, about the matrices of an input, is a failure. */
    void check(Expression status, String input) {
        checks.add(new Plan.Check(dense(status).value(), numbers -> ItemStatus.requireNoFailure(numbers, input)));
    }

    /** Refuses the job if {@code violation} is true anywhere, which only its data can tell. */
    @FormatMethod
    void refuseIf(Expression violation, String format, Object... arguments) {
        View found = reduceLast(Reducer.MAX, violation, violation.shape().rank(), DType.BOOL);
        checks.add(new Plan.Check(found.value(), flag -> {
            if (flag.get(JAVA_BYTE, 0) != 0) {
                throw Problem.invalid(format, arguments);
            }
        }));
    }

    Plan build() {
        return new Plan(values, inputs, steps, outputs, checks);
    }

    private static List<Integer> inMemoryOrder(View view, List<Integer> axes) {
        return axes.stream()
                .sorted(Comparator.comparingLong(
                        axis -> -Math.abs(view.axis(axis).stride())))
                .toList();
    }
}
