package io.warpline.cuda;

import io.warpline.device.Program;
import io.warpline.ops.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jcuda.driver.CUfunction;
import org.jspecify.annotations.Nullable;

/** A plan as steps on a stream. */
final class CudaProgram implements Program {
    private final Plan plan;
    private final List<Step> steps;
    private final CompletableFuture<?> compiled;
    private final FftPlans fftPlans;
    private volatile @Nullable CompletableFuture<?> ready;

    CudaProgram(Plan plan, Kernels kernels, FftPlans fftPlans) {
        List<CompletableFuture<?>> compiling = new ArrayList<>();
        Step.KernelSource source = name -> {
            CompletableFuture<CUfunction> function = kernels.get(name);
            compiling.add(function);
            return function::resultNow;
        };
        this.plan = plan;
        this.steps = plan.steps().stream()
                .map(primitive -> Step.of(primitive, source))
                .toList();
        this.fftPlans = fftPlans;
        this.compiled = CompletableFuture.allOf(compiling.toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public Plan plan() {
        return plan;
    }

    /** Plans are made only now, so a job that is refused leaves no work behind. Two threads that race here do no harm. */
    @Override
    public CompletableFuture<?> ready() {
        CompletableFuture<?> known = ready;
        if (known == null) {
            known = CompletableFuture.allOf(Stream.concat(
                            Stream.of(compiled),
                            steps.stream()
                                    .flatMap(step -> step.transforms().stream())
                                    .distinct()
                                    .map(fftPlans::prepare))
                    .toArray(CompletableFuture<?>[]::new));
            ready = known;
        }
        return known;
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

    void enqueue(Launch launch) {
        for (Step step : steps) {
            step.enqueue(launch);
        }
    }
}
