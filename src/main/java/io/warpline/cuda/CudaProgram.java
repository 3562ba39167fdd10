package io.warpline.cuda;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.compile.KernelLoader;
import io.warpline.cuda.compile.KernelSet;
import io.warpline.cuda.library.FftPlans;
import io.warpline.cuda.signal.FftStep;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.LoopTestStep;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Block;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.Layout;
import io.warpline.device.Program;
import io.warpline.plan.Buffer;
import io.warpline.plan.Loop;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import io.warpline.work.Piece;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A plan as steps on a stream. */
final class CudaProgram implements Program {
    /** Fewer are queued one by one as quickly as a graph is. */
    private static final int MIN_GRAPH_CALLS = 4;

    /** Queueing more, one by one, takes as long as a launch of their own does, in which they can be a CUDA graph. */
    private static final int MAX_MIXED_CALLS = 16;

    /** A longer upload gives the host the time to queue a few steps. */
    private static final long MAX_TINY_UPLOAD_BYTES = 1024;

    /**
     * Neighbouring steps, from {@code first} up to {@code end}, that a CUDA graph can hold all of or none of. A loop lies within one.
     *
     * @param paysAsGraph whether they are worth recording as a CUDA graph
     */
    record Segment(int first, int end, boolean isLast, boolean paysAsGraph) {
        boolean isFirst() {
            return first == 0;
        }
    }

    private final Plan plan;
    private final Layout layout;
    private final KernelSet kernels;
    private final List<Step> steps;
    private final List<StepWork> work;
    private final int[] callsBefore;
    private final List<Segment> segments;
    private final FftPlans fftPlans;

    /** By their tests, for the loops that a CUDA graph can hold. */
    private final Map<Integer, LoopTestStep.Steering> steerings = new HashMap<>();

    /** Every launch asks for it, and a replayed one does nothing else for each step. */
    private final long workspaceBytesAlone;

    CudaProgram(Plan plan, KernelLoader loader, FftPlans fftPlans, CostModel model, boolean recordsLoops) {
        this.plan = plan;
        this.layout = new Layout(plan);
        this.kernels = new KernelSet(loader);
        Step.KernelSource source = Step.KernelSource.of(kernels);
        this.steps = plan.instructions().stream()
                .map(instruction -> Steps.of(instruction.primitive(), instruction.model(), source))
                .toList();
        this.work = IntStream.range(0, steps.size())
                .mapToObj(step -> steps.get(step)
                        .work(model.nanosOf(plan.instructions().get(step).primitive()))
                        .repeated(plan.loops().mostRunsOf(step)))
                .toList();
        this.callsBefore = new int[steps.size() + 1];
        Arrays.setAll(
                callsBefore,
                step -> step == 0
                        ? 0
                        : callsBefore[step - 1] + steps.get(step - 1).calls());
        BitSet unrecordable = new BitSet();
        IntStream.range(0, steps.size()).filter(step -> !isReplayable(step)).forEach(unrecordable::set);
        for (Loop loop : plan.loops().all()) {
            if (recordsLoops && IntStream.range(loop.first(), loop.end()).allMatch(this::isReplayable)) {
                steerings.put(loop.test(), ((LoopTestStep) steps.get(loop.test())).new Steering(source));
            } else {
                unrecordable.set(loop.first(), loop.end());
            }
        }
        this.segments = segmentsOf(plan, unrecordable);
        this.fftPlans = fftPlans;
        this.workspaceBytesAlone = largestWorkspaceBytes(steps, 1);
    }

    @Override
    public Plan plan() {
        return plan;
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public List<StepWork> work() {
        return work;
    }

    @Override
    public Run begin(Block block, long[] external, Lane.Buffers job) {
        Lane.Batch batch = new Lane.Batch(this, external, List.of(job));
        return new Run() {
            private boolean goesOn;

            @Override
            public Lane.Timings advance(Lane lane, Piece piece) {
                return ((CudaLane) lane).run(batch, block, piece, trips -> goesOn = trips > 0);
            }

            @Override
            public boolean goesOn() {
                return goesOn;
            }
        };
    }

    /** Kernels and plans are made only now, so a program that never runs leaves no work behind. */
    @Override
    public CompletableFuture<?> prepare(Demand demand) {
        return CompletableFuture.allOf(Stream.concat(
                        Stream.of(kernels.prepare(demand)),
                        steps.stream()
                                .flatMap(step -> step.transforms().stream())
                                .distinct()
                                .map(batch -> fftPlans.prepare(batch, demand.tenant())))
                .toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public boolean isSlow() {
        return steps.stream().anyMatch(Step::isSlow);
    }

    /** Loops and the libraries' factorisations wait for the device, and the other programs would wait with them. */
    @Override
    public boolean canMix() {
        return callsOf(0, steps.size()) <= MAX_MIXED_CALLS
                && plan.loops().all().isEmpty()
                && steps.stream().allMatch(step -> step.isReplayable() || step instanceof FftStep);
    }

    @Override
    public boolean variesWithLaunchSize() {
        return steps.stream().anyMatch(Step::callsLibrary);
    }

    /** Steps run one after another, so they share one workspace. */
    @Override
    public long workspaceBytes(int jobs) {
        return jobs == 1 ? workspaceBytesAlone : largestWorkspaceBytes(steps, jobs);
    }

    private static long largestWorkspaceBytes(List<Step> steps, int jobs) {
        long largest = 0;
        for (Step step : steps) {
            largest = Math.max(largest, step.workspaceBytes(jobs));
        }
        return largest;
    }

    /** There is at least one. */
    List<Segment> segments() {
        return segments;
    }

    /** Of the steps from {@code first} up to {@code end}. */
    int callsOf(int first, int end) {
        return callsBefore[end] - callsBefore[first];
    }

    KernelSet kernels() {
        return kernels;
    }

    boolean isReplayable(int step) {
        return steps.get(step).isReplayable();
    }

    boolean isChainable(int step) {
        return steps.get(step).isChainable();
    }

    boolean isRecordable(Loop loop) {
        return steerings.containsKey(loop.test());
    }

    /** Of a loop that is recordable. */
    LoopTestStep.Steering steeringOf(Loop loop) {
        return requireNonNull(steerings.get(loop.test()));
    }

    void enqueue(LaunchContext launch, int step) {
        launch.within(frameOf(launch, step), steps.get(step)::enqueue);
    }

    /** For a launch of one job. */
    void enqueue(LaunchContext launch, Slice slice) {
        steps.get(slice.step()).enqueue(launch, slice);
    }

    /** On stored tensors, the card waits for the host to queue even one step, often for longer than it computes. */
    private List<Segment> segmentsOf(Plan plan, BitSet unrecordable) {
        int count = plan.instructions().size();
        long uploadBytes = Buffer.totalBytes(plan.uploads());
        boolean isOnStoredTensors = uploadBytes <= (plan.external().isEmpty() ? 0 : MAX_TINY_UPLOAD_BYTES);
        List<Segment> segments = new ArrayList<>();
        int first = 0;
        do {
            boolean isRecordable = !unrecordable.get(first);
            int change = isRecordable ? unrecordable.nextSetBit(first) : unrecordable.nextClearBit(first);
            int end = change < 0 ? count : change;
            boolean pays =
                    callsOf(first, end) >= MIN_GRAPH_CALLS || (isOnStoredTensors && end - first == count && end > 0);
            segments.add(new Segment(first, end, end == count, isRecordable && pays));
            first = end;
        } while (first < count);
        return segments;
    }

    private Frame frameOf(LaunchContext launch, int instruction) {
        return plan.instructions().get(instruction).runsOnce() ? launch.frame().forOneJob() : launch.frame();
    }
}
