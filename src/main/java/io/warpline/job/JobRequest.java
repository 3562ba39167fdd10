package io.warpline.job;

import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job as its body describes it. The elements of its inputs are not decoded until {@link #load}. */
public final class JobRequest {
    private final LinkedRoutine linked;
    private final Map<String, String> arguments;
    private final JobOptions options;
    private final List<NamedInput> inputs;
    private final Set<String> wantedOutputs;
    private final @Nullable Destination destination;

    JobRequest(
            LinkedRoutine linked,
            Map<String, String> arguments,
            JobOptions options,
            List<NamedInput> inputs,
            Set<String> wantedOutputs,
            @Nullable Destination destination) {
        this.linked = linked;
        this.arguments = arguments;
        this.options = options;
        this.inputs = inputs;
        this.wantedOutputs = wantedOutputs;
        this.destination = destination;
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

    /** Null if its outputs come in the answer. */
    public @Nullable Destination destination() {
        return destination;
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
                            case TensorReference reference -> InputType.stored(reference.typeIn(stored));
                            case EncodedTensor tensor -> new InputType(tensor.type(), false, tensor.digits());
                        });
            } catch (Problem problem) {
                throw problem.inStep(given.step());
            }
        }
        return types;
    }

    /** Decodes the plan's uploads. Call it once. */
    public List<MemorySegment> load(BoundPlan plan, Allocator allocator) {
        for (BoundPlan.Feed unread : plan.unread()) {
            var _ = load(unread, allocator);
        }
        List<MemorySegment> loaded = new ArrayList<>(plan.feeds().size());
        for (BoundPlan.Feed feed : plan.feeds()) {
            if (feed.position() == BoundPlan.Feed.NUMBERS) {
                loaded.add(allocator.allocate(plan.numbers().byteSize()).copyFrom(plan.numbers()));
            } else if (inputs.get(feed.position()).input() instanceof EncodedTensor) {
                loaded.add(load(feed, allocator));
            }
        }
        return loaded;
    }

    /** As {@link #load}, into memory that the caller has for each upload. */
    public void loadInto(BoundPlan plan, MemorySegment[] uploads) {
        for (BoundPlan.Feed unread : plan.unread()) {
            var _ = load(unread, Allocator.HEAP);
        }
        int upload = 0;
        for (BoundPlan.Feed feed : plan.feeds()) {
            if (feed.position() == BoundPlan.Feed.NUMBERS) {
                uploads[upload++].copyFrom(plan.numbers());
            } else if (inputs.get(feed.position()).input() instanceof EncodedTensor) {
                MemorySegment target = uploads[upload++];
                MemorySegment loaded =
                        load(feed, size -> size == target.byteSize() ? target : Allocator.HEAP.allocate(size));
                if (!loaded.equals(target)) {
                    target.copyFrom(loaded);
                }
            }
        }
    }

    /** The same job with other tensors, one for each of its routine's inputs. */
    public JobRequest withInputs(List<EncodedTensor> tensors) {
        List<NamedInput> others = new ArrayList<>(inputs);
        for (int position = 0; position < tensors.size(); position++) {
            others.set(position, new NamedInput(inputs.get(position).name(), null, tensors.get(position)));
        }
        return new JobRequest(linked, arguments, options, others, wantedOutputs, destination);
    }

    /** The names of the plan's stored inputs. */
    public List<String> storedInputs(BoundPlan plan) {
        List<String> names = new ArrayList<>();
        for (BoundPlan.Feed feed : plan.feeds()) {
            if (feed.position() != BoundPlan.Feed.NUMBERS
                    && inputs.get(feed.position()).input() instanceof TensorReference reference) {
                names.add(reference.name());
            }
        }
        return names;
    }

    /** The outputs that it asks for by name, and must therefore have. */
    public Set<String> wantedOutputs() {
        return wantedOutputs;
    }

    /** Decodes one that is not stored. */
    public MemorySegment load(BoundPlan.Feed feed, Allocator allocator) {
        NamedInput given = inputs.get(feed.position());
        return given.load((EncodedTensor) given.input(), feed.dtype(), allocator);
    }
}
