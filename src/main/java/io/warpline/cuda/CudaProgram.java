package io.warpline.cuda;

import io.warpline.device.Program;
import io.warpline.ops.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import jcuda.driver.CUfunction;

/** A plan as steps on a stream. */
final class CudaProgram implements Program {
    private final Plan plan;
    private final List<Step> steps;
    private final CompletableFuture<?> ready;

    CudaProgram(Plan plan, Kernels kernels) {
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
        this.ready = CompletableFuture.allOf(compiling.toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public Plan plan() {
        return plan;
    }

    @Override
    public CompletableFuture<?> ready() {
        return ready;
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
