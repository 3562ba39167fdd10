package io.warpline.ops;

import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's steps, with every shape and size known before it runs. Plans are cached by signature and compared by
 * identity: jobs that hold the same plan, and the same stored tensors, can share a launch.
 */
public final class Plan {
    private static final int MIN_WEIGHT = 8;

    /** A result for the client: the whole of {@code value}, in row-major order. No other output or input has that value. */
    public record Output(String name, TensorType type, Value value, boolean isStatus) {}

    /**
     * A value that says whether the job failed.
     *
     * @param batch the shape of the items that it has a status for, or null if it is a flag
     * @param test throws the {@link Problem}
     */
    record Check(Key key, Value value, @Nullable Shape batch, Consumer<MemorySegment> test) {
        /** The same in a job and in its parts. */
        record Key(int node, int number) {}
    }

    /** What a {@link PlanBuilder} has collected. */
    record Contents(
            List<Value> values, List<Value> inputs, List<Primitive> steps, List<Output> outputs, List<Check> checks) {}

    private final Contents contents;
    private final @Nullable Outline outline;
    private final @Nullable Plan whole;
    private final List<Value> uploads;
    private final List<Value> downloads;
    private final List<Value> external;
    private final List<String> outputNames;
    private final boolean keepsOutputs;

    /**
     * Makes a plan.
     *
     * @param outline null if it cannot be split
     * @param whole the plan whose bits this part of it must give
     */
    Plan(Contents contents, @Nullable Outline outline, @Nullable Plan whole, boolean keepsOutputs) {
        List<Value> outputs = contents.outputs().stream().map(Output::value).toList();
        this.contents = contents;
        this.outline = outline;
        this.whole = whole;
        this.keepsOutputs = keepsOutputs;
        this.uploads =
                contents.inputs().stream().filter(input -> !input.shared()).toList();
        this.downloads = Stream.concat(
                        keepsOutputs ? Stream.empty() : outputs.stream(),
                        contents.checks().stream().map(Check::value))
                .toList();
        this.external = Stream.concat(
                        contents.inputs().stream().filter(Value::shared),
                        keepsOutputs ? outputs.stream() : Stream.empty())
                .toList();
        this.outputNames = contents.outputs().stream().map(Output::name).toList();
    }

    public List<Value> values() {
        return contents.values();
    }

    public List<Value> inputs() {
        return contents.inputs();
    }

    public List<Primitive> steps() {
        return contents.steps();
    }

    public List<Output> outputs() {
        return contents.outputs();
    }

    public List<String> outputNames() {
        return outputNames;
    }

    /** What it counts for in a cache: its steps, but never so little that a cache could hold very many plans. */
    public int weight() {
        return Math.max(
                MIN_WEIGHT,
                steps().size()
                        + inputs().size()
                        + (outline == null ? 0 : outline.nodes().size()));
    }

    /** The inputs that come with each job. */
    public List<Value> uploads() {
        return uploads;
    }

    /** What comes back from the device: the outputs unless they stay, then the values that can fail the job. */
    public List<Value> downloads() {
        return downloads;
    }

    /** What outlives a launch on the device: the stored inputs, then the outputs if they stay. */
    public List<Value> external() {
        return external;
    }

    /** This whole plan for a job whose outputs stay on the device. Such a job has a launch to itself. */
    public Plan keepingOutputs() {
        return new Plan(contents, null, null, true);
    }

    public boolean keepsOutputs() {
        return keepsOutputs;
    }

    /** The ways to run it in parts. */
    public List<Split> splits() {
        return outline == null
                ? List.of()
                : BatchAxis.allOf(outline).stream()
                        .map(axis -> new Split(this, outline, axis))
                        .toList();
    }

    /**
     * The step by whose shape a back end must choose its method for one of these steps. In a part that is the whole job's,
     * so that splitting changes no bit. Parts and wholes differ only in their copies and transforms, which need no model.
     */
    public Primitive modelOf(int step) {
        Primitive own = steps().get(step);
        if (whole == null) {
            return own;
        }
        long earlier = steps().subList(0, step).stream()
                .filter(own.getClass()::isInstance)
                .count();
        return whole.steps().stream()
                .filter(own.getClass()::isInstance)
                .skip(earlier)
                .findFirst()
                .orElse(own);
    }

    /**
     * Turns one job's {@link #downloads} into the outputs that are among them.
     *
     * @throws Problem if its data was not valid, or an item failed and the job asked to hear of it that way
     */
    public List<Tensor> outputsOf(List<MemorySegment> downloaded) {
        int count = keepsOutputs ? 0 : outputs().size();
        Iterator<MemorySegment> rest = downloaded.listIterator(count);
        checks().forEach(check -> check.test().accept(rest.next()));
        List<Tensor> tensors = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            tensors.add(new Tensor(outputs().get(index).type(), downloaded.get(index)));
        }
        return tensors;
    }

    List<Check> checks() {
        return contents.checks();
    }
}
