package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A job's steps, with every shape and size known before it runs. Plans are cached by signature and compared by
 * identity: jobs that hold the same plan can share a launch.
 */
public final class Plan {
    private static final int MIN_WEIGHT = 8;

    /** A result for the client: the whole of {@code value}, in row-major order. */
    public record Output(String name, TensorType type, Value value) {}

    /** A value that says whether the job failed. Its test throws the {@link Problem}. */
    record Check(Value value, Consumer<MemorySegment> test) {}

    private final List<Value> values;
    private final List<Value> inputs;
    private final List<Primitive> steps;
    private final List<Output> outputs;
    private final List<Check> checks;
    private final List<Value> downloads;
    private final List<String> outputNames;

    Plan(List<Value> values, List<Value> inputs, List<Primitive> steps, List<Output> outputs, List<Check> checks) {
        this.checks = List.copyOf(checks);
        this.values = List.copyOf(values);
        this.inputs = List.copyOf(inputs);
        this.steps = List.copyOf(steps);
        this.outputs = List.copyOf(outputs);
        this.downloads = Stream.concat(
                        outputs.stream().map(Output::value), checks.stream().map(Check::value))
                .toList();
        this.outputNames = outputs.stream().map(Output::name).toList();
    }

    public List<Value> values() {
        return values;
    }

    public List<Value> inputs() {
        return inputs;
    }

    public List<Primitive> steps() {
        return steps;
    }

    /** What it counts for in a cache: its steps, but never so little that a cache could hold very many plans. */
    public int weight() {
        return Math.max(MIN_WEIGHT, steps.size());
    }

    public List<Output> outputs() {
        return outputs;
    }

    public List<String> outputNames() {
        return outputNames;
    }

    /** What comes back from the device: the outputs, then the values that can fail the job. */
    public List<Value> downloads() {
        return downloads;
    }

    /**
     * Turns one job's {@link #downloads} into its outputs.
     *
     * @throws Problem if its data was not valid, or an item failed and the job asked to hear of it that way
     */
    public List<Tensor> outputsOf(List<MemorySegment> downloaded) {
        for (int check = 0; check < checks.size(); check++) {
            checks.get(check).test().accept(downloaded.get(outputs.size() + check));
        }
        List<Tensor> tensors = new ArrayList<>(outputs.size());
        for (int index = 0; index < outputs.size(); index++) {
            tensors.add(new Tensor(outputs.get(index).type(), downloaded.get(index)));
        }
        return tensors;
    }
}
