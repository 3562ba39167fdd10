package io.warpline.cuda;

import io.warpline.cuda.compile.KernelCache;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.library.FftPlans;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Block;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.Layout;
import io.warpline.device.Program;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A plan as steps on a stream. */
final class CudaProgram implements Program {
    private final Plan plan;
    private final Layout layout;
    private final List<Step> steps;
    private final List<StepWork> work;
    private final boolean replayable;
    private final KernelCache kernels;
    private final FftPlans fftPlans;

    /** Completed by {@link #prepare}. Holding them keeps them loaded. */
    private final Map<KernelName, CompletableFuture<Kernel>> loaded = new HashMap<>();

    CudaProgram(Plan plan, KernelCache kernels, FftPlans fftPlans, CostModel model) {
        Step.KernelSource source = name -> {
            CompletableFuture<Kernel> kernel = loaded.computeIfAbsent(name, _ -> new CompletableFuture<>());
            return () -> kernel.resultNow().function();
        };
        this.plan = plan;
        this.layout = new Layout(plan);
        this.steps = plan.instructions().stream()
                .map(instruction -> Steps.of(instruction.primitive(), instruction.model(), source))
                .toList();
        this.work = IntStream.range(0, steps.size())
                .mapToObj(step -> steps.get(step)
                        .work(model.nanosOf(plan.instructions().get(step).primitive())))
                .toList();
        this.replayable = steps.stream().allMatch(Step::isReplayable);
        this.kernels = kernels;
        this.fftPlans = fftPlans;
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
        return (lane, piece) -> ((CudaLane) lane).run(this, block, external, job, piece);
    }

    /** Kernels and plans are made only now, so a program that never runs leaves no work behind. */
    @Override
    public CompletableFuture<?> prepare(String tenant, Readiness wanted) {
        return CompletableFuture.allOf(Stream.concat(
                        loaded.entrySet().stream()
                                .filter(entry -> !entry.getValue().isDone())
                                .map(entry ->
                                        kernels.get(entry.getKey(), tenant).thenAccept(entry.getValue()::complete)),
                        steps.stream()
                                .flatMap(step -> step.transforms().stream())
                                .distinct()
                                .map(batch -> fftPlans.prepare(batch, tenant)))
                .toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public boolean isSlow() {
        return steps.stream().anyMatch(Step::isSlow);
    }

    /** Steps run one after another, so they share one workspace. */
    @Override
    public long workspaceBytes(int jobs) {
        long largest = 0;
        for (Step step : steps) {
            largest = Math.max(largest, step.workspaceBytes(jobs));
        }
        return largest;
    }

    boolean isReplayable() {
        return replayable;
    }

    void enqueue(LaunchContext launch) {
        for (int index = 0; index < steps.size(); index++) {
            launch.within(frameOf(launch, index), steps.get(index)::enqueue);
        }
    }

    /** For a launch of one job. */
    void enqueue(LaunchContext launch, Slice slice) {
        steps.get(slice.step()).enqueue(launch, slice);
    }

    private Frame frameOf(LaunchContext launch, int instruction) {
        return plan.instructions().get(instruction).runsOnce() ? launch.frame().forOneJob() : launch.frame();
    }
}
