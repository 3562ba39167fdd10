package io.warpline.plan;

import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A job's instructions, with every shape and size known before it runs. Plans are compared by identity: jobs that hold the same plan,
 * and the same stored tensors, can share a launch.
 */
public final class Plan {
    /** With its buffer and its step on a device. */
    private static final int HEAP_BYTES_PER_INSTRUCTION = 1200;

    /** A result for the client: the whole of {@code buffer}, in row-major order. No other output or input has that buffer. */
    public record Output(TensorType type, Buffer buffer) {}

    /** A buffer whose data says whether the job has failed. */
    public record Check(Buffer buffer, Failure failure) {}

    /** What the compiler has made. */
    public record Contents(
            List<Buffer> buffers,
            List<Binding> inputs,
            List<Instruction> instructions,
            List<Output> outputs,
            List<Check> checks) {}

    private final Contents contents;
    private final Supplier<List<Split>> splits;
    private final long graphBytes;
    private final long heapBytes;

    /** Where each output goes. */
    private final List<Binding> results;

    private final List<Buffer> uploads;
    private final List<Buffer> downloads;
    private final List<Buffer> external;

    private final boolean keepsOutputs;
    private final boolean hasFusedKernels;
    private final Loops loops;

    /** {@code graphBytes} is what {@code splits} keeps alive on the heap. */
    public Plan(Contents contents, Supplier<List<Split>> splits, long graphBytes) {
        this(contents, splits, graphBytes, Set.of());
    }

    private Plan(Contents contents, Supplier<List<Split>> splits, long graphBytes, Set<Integer> kept) {
        this.contents = contents;
        this.splits = splits;
        this.graphBytes = graphBytes;
        long sourceBytes = primitives().stream()
                .mapToLong(primitive -> primitive instanceof Primitive.Fused fused
                        ? fused.code().source().length()
                        : 0)
                .sum();
        this.heapBytes = graphBytes + sourceBytes + (long) instructions().size() * HEAP_BYTES_PER_INSTRUCTION;
        this.keepsOutputs = !kept.isEmpty();
        this.hasFusedKernels = primitives().stream().anyMatch(Primitive.Fused.class::isInstance);
        this.loops = new Loops(primitives());
        this.results = IntStream.range(0, outputs().size())
                .mapToObj(index -> new Binding(
                        outputs().get(index).buffer(),
                        kept.contains(index) ? Binding.Place.DEVICE : Binding.Place.HOST))
                .toList();
        this.uploads = buffersOf(inputs(), Binding.Place.HOST).toList();
        this.downloads = Stream.concat(
                        buffersOf(results, Binding.Place.HOST),
                        checks().stream().map(Check::buffer))
                .toList();
        this.external = Stream.concat(
                        buffersOf(inputs(), Binding.Place.DEVICE), buffersOf(results, Binding.Place.DEVICE))
                .toList();
    }

    public List<Buffer> buffers() {
        return contents.buffers();
    }

    public List<Binding> inputs() {
        return contents.inputs();
    }

    public List<Instruction> instructions() {
        return contents.instructions();
    }

    public List<Primitive> primitives() {
        return instructions().stream().map(Instruction::primitive).toList();
    }

    public Loops loops() {
        return loops;
    }

    public List<Output> outputs() {
        return contents.outputs();
    }

    public List<Check> checks() {
        return contents.checks();
    }

    /** About what it keeps alive on the heap, once it is loaded. */
    public long heapBytes() {
        return heapBytes;
    }

    /** The inputs that come with each job. */
    public List<Buffer> uploads() {
        return uploads;
    }

    /** What comes back from the device: the outputs that are not kept, then the buffers that can fail the job. */
    public List<Buffer> downloads() {
        return downloads;
    }

    /** Whether the download with this number is a check of {@link ItemStatus item statuses}. */
    public boolean hasStatusesAt(int download) {
        int check = download - (downloads.size() - checks().size());
        return check >= 0 && checks().get(check).failure() instanceof Failure.OfItems;
    }

    /** What outlives a launch on the device: the stored inputs, then the outputs that are kept. */
    public List<Buffer> external() {
        return external;
    }

    /** This whole plan for a job whose outputs with these numbers stay on the device. Such a job has a launch to itself. */
    public Plan keeping(Set<Integer> kept) {
        return new Plan(contents, List::of, graphBytes, kept);
    }

    public boolean hasFusedKernels() {
        return hasFusedKernels;
    }

    /** Whether any output stays on the device. */
    public boolean keepsOutputs() {
        return keepsOutputs;
    }

    /** The ways to run it in parts. */
    public List<Split> splits() {
        return splits.get();
    }

    /**
     * Turns one job's {@link #downloads} into the outputs that are among them.
     *
     * @param checkedSteps the step that each check belongs to, or none if the job is one operation
     * @throws Problem if its data was not valid, or an item failed and the job asked to hear of it that way
     */
    public List<Tensor> outputsOf(List<MemorySegment> downloaded, List<String> checkedSteps) {
        int count = downloads.size() - checks().size();
        for (int check = 0; check < checks().size(); check++) {
            try {
                checks().get(check).failure().test(downloaded.get(count + check));
            } catch (Problem problem) {
                throw checkedSteps.isEmpty() ? problem : problem.inStep(checkedSteps.get(check));
            }
        }
        List<Tensor> tensors = new ArrayList<>(count);
        for (int index = 0; index < results.size(); index++) {
            if (!results.get(index).isOnDevice()) {
                tensors.add(new Tensor(outputs().get(index).type(), downloaded.get(tensors.size())));
            }
        }
        return tensors;
    }

    private static Stream<Buffer> buffersOf(List<Binding> bindings, Binding.Place place) {
        return bindings.stream().filter(binding -> binding.place() == place).map(Binding::buffer);
    }
}
