package io.warpline.job;

import io.warpline.ops.InputType;
import io.warpline.ops.Operation;
import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A job as its body describes it. The elements of its inputs are not decoded until {@link #load}. */
public final class JobRequest {
    private final LinkedRoutine linked;
    private final Map<String, String> arguments;
    private final JobOptions options;
    private final List<NamedInput> inputs;
    private final Set<String> wantedOutputs;

    JobRequest(
            LinkedRoutine linked,
            Map<String, String> arguments,
            JobOptions options,
            List<NamedInput> inputs,
            Set<String> wantedOutputs) {
        this.linked = linked;
        this.arguments = arguments;
        this.options = options;
        this.inputs = inputs;
        this.wantedOutputs = wantedOutputs;
    }

    public LinkedRoutine linked() {
        return linked;
    }

    /** Parameters and options, with keys in lower case. */
    public Map<String, String> arguments() {
        return arguments;
    }

    public JobOptions options() {
        return options;
    }

    /** With its attachments. */
    public int inputCount() {
        return inputs.size();
    }

    /** Those of its inputs and attachments that name stored tensors. */
    public List<TensorReference> references() {
        return inputs.stream()
                .map(NamedInput::input)
                .filter(TensorReference.class::isInstance)
                .map(TensorReference.class::cast)
                .toList();
    }

    /** The routine's inputs, then its attachments. {@code stored} is asked once for each that names a stored tensor, in order. */
    public List<InputType> inputTypes(Function<String, TensorType> stored) {
        List<InputType> types = new ArrayList<>(inputs.size());
        for (NamedInput given : inputs) {
            try {
                types.add(
                        switch (given.input()) {
                            case TensorReference reference ->
                                new InputType(reference.typeIn(stored), InputType.Origin.STORED);
                            case EncodedTensor tensor ->
                                new InputType(
                                        tensor.type(), tensor.typed() ? InputType.Origin.SENT : InputType.Origin.BARE);
                        });
            } catch (Problem problem) {
                throw problem.inStep(given.step());
            }
        }
        for (int position = 0; position < linked.routine().inputs().size(); position++) {
            if (types.get(position).origin() == InputType.Origin.BARE) {
                types.set(position, settle(position, types));
            }
        }
        return types;
    }

    /** Decodes those that are not stored, each as the dtype that was planned for its position. Call it once. */
    public List<MemorySegment> load(IntFunction<DType> dtypes, Allocator allocator) {
        List<MemorySegment> loaded = new ArrayList<>(inputs.size());
        for (int position = 0; position < inputs.size(); position++) {
            NamedInput given = inputs.get(position);
            if (given.input() instanceof EncodedTensor tensor) {
                loaded.add(given.load(tensor, dtypes.apply(position), allocator));
            }
        }
        return loaded;
    }

    /** The outputs that it asks for by name, and must therefore have. */
    public Set<String> wantedOutputs() {
        return wantedOutputs;
    }

    /** Gives bare numbers their dtype, unless a pipeline leaves that to the step that reads them. */
    private InputType settle(int position, List<InputType> types) {
        InputType bare = types.get(position);
        Optional<DType> dtype = linked.routine().bareDtype(inputs.get(position).name());
        if (dtype.isEmpty() && linked.routine() instanceof Operation) {
            dtype = Optional.of(InputType.bareBeside(types.stream()
                    .filter(type -> type.origin() != InputType.Origin.BARE)
                    .map(type -> type.type().dtype())));
        }
        return dtype.map(settled ->
                        InputType.sent(new TensorType(settled, bare.type().shape())))
                .orElse(bare);
    }
}
