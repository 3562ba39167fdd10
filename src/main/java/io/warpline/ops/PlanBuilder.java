package io.warpline.ops;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;

/** Collects the values and steps that operations lower to. */
final class PlanBuilder {
    private final Capabilities capabilities;
    private final List<Value> values = new ArrayList<>();
    private final List<Value> inputs = new ArrayList<>();
    private final List<Primitive> steps = new ArrayList<>();
    private final List<Plan.Output> outputs = new ArrayList<>();
    private final List<Value> checks = new ArrayList<>();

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
        if (written.shape().elementCount() > 0) {
            steps.add(step);
        }
    }

    void copy(View source, View target) {
        add(new Primitive.Copy(source, target, 1), target);
    }

    /** A new dense tensor with the elements of {@code source}, which a step may overwrite. */
    View copyOf(View source, DType dtype) {
        View copy = allocate(dtype, source.shape());
        copy(source, copy);
        return copy;
    }

    /** {@code source} itself if it is dense and of that dtype, and otherwise a copy that is. */
    View dense(View source, DType dtype) {
        return source.isDense() && source.dtype() == dtype ? source : copyOf(source, dtype);
    }

    /** {@code source} itself if it is of that dtype, and otherwise a copy that is. */
    View cast(View source, DType dtype) {
        return source.dtype() == dtype ? source : copyOf(source, dtype);
    }

    void output(String name, View view) {
        outputs.add(new Plan.Output(
                name,
                new TensorType(view.dtype(), view.shape()),
                dense(view, view.dtype()).value()));
    }

    /** Fails the job if any of these {@link ItemStatus} numbers is a failure. */
    void check(View status) {
        checks.add(dense(status, DType.INT32).value());
    }

    Plan build() {
        return new Plan(values, inputs, steps, outputs, checks);
    }
}
