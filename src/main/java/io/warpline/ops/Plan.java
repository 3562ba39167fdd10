package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A job's steps, with every shape and size known before it runs. Plans are cached by signature and compared by
 * identity: jobs that hold the same plan can share a launch.
 */
public final class Plan {
    /** A result for the client: the whole of {@code value}, in row-major order. */
    public record Output(String name, TensorType type, Value value) {}

    private final List<Value> values;
    private final List<Value> inputs;
    private final List<Primitive> steps;
    private final List<Output> outputs;
    private final List<Value> downloads;
    private final List<String> outputNames;

    Plan(List<Value> values, List<Value> inputs, List<Primitive> steps, List<Output> outputs, List<Value> checks) {
        this.values = List.copyOf(values);
        this.inputs = List.copyOf(inputs);
        this.steps = List.copyOf(steps);
        this.outputs = List.copyOf(outputs);
        this.downloads = Stream.concat(outputs.stream().map(Output::value), checks.stream())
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

    public List<Output> outputs() {
        return outputs;
    }

    public List<String> outputNames() {
        return outputNames;
    }

    /** What comes back from the device: the outputs, then the statuses that can fail the job. */
    public List<Value> downloads() {
        return downloads;
    }

    /**
     * Turns one job's {@link #downloads} into its outputs.
     *
     * @throws Problem if an item failed and the job asked to hear of it that way
     */
    public List<Tensor> outputsOf(List<MemorySegment> downloaded) {
        for (int check = outputs.size(); check < downloaded.size(); check++) {
            ItemStatus.requireNoFailure(downloaded.get(check));
        }
        List<Tensor> tensors = new ArrayList<>(outputs.size());
        for (int index = 0; index < outputs.size(); index++) {
            tensors.add(new Tensor(outputs.get(index).type(), downloaded.get(index)));
        }
        return tensors;
    }
}
