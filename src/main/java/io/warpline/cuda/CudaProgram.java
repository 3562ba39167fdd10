package io.warpline.cuda;

import io.warpline.device.Layout;
import io.warpline.device.Program;
import io.warpline.ops.Plan;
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
    private final boolean replayable;
    private final Kernels kernels;
    private final FftPlans fftPlans;

    /** Completed by {@link #prepare}. Holding them keeps them loaded. */
    private final Map<KernelName, CompletableFuture<Step.Kernel>> loaded = new HashMap<>();

    CudaProgram(Plan plan, Kernels kernels, FftPlans fftPlans) {
        Step.KernelSource source = name -> {
            CompletableFuture<Step.Kernel> kernel = loaded.computeIfAbsent(name, _ -> new CompletableFuture<>());
            return () -> kernel.resultNow().function();
        };
        this.plan = plan;
        this.layout = new Layout(plan);
        this.steps = IntStream.range(0, plan.steps().size())
                .mapToObj(step -> Step.of(plan.steps().get(step), plan.modelOf(step), source))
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

    /** Kernels and plans are made only now, so a program that never runs leaves no work behind. */
    @Override
    public CompletableFuture<?> prepare() {
        return CompletableFuture.allOf(Stream.concat(
                        loaded.entrySet().stream()
                                .map(entry -> kernels.get(entry.getKey()).thenAccept(entry.getValue()::complete)),
                        steps.stream()
                                .flatMap(step -> step.transforms().stream())
                                .distinct()
                                .map(fftPlans::prepare))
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

    void enqueue(Launch launch) {
        for (Step step : steps) {
            step.enqueue(launch);
        }
    }
}
