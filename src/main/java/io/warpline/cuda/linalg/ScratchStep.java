package io.warpline.cuda.linalg;

import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Matrices;
import java.util.function.Consumer;

/** A step that is only an action, and the scratch memory that it expects for one job. */
public record ScratchStep(
        long bytesPerJob,
        boolean isSlow,
        boolean isReplayable,
        int matricesPerCall,
        int calls,
        Consumer<LaunchContext> action)
        implements Step {
    static Step ofKernel(long bytesPerJob, boolean isSlow, Consumer<LaunchContext> action) {
        return ofKernels(1, bytesPerJob, isSlow, action);
    }

    /** For so many calls, one after another. */
    static Step ofKernels(int calls, long bytesPerJob, boolean isSlow, Consumer<LaunchContext> action) {
        return new ScratchStep(bytesPerJob, isSlow, true, 0, calls, action);
    }

    static Step ofLibrary(long bytesPerJob, Consumer<LaunchContext> action) {
        return new ScratchStep(bytesPerJob, false, false, 0, 1, action);
    }

    /** For a library that takes one matrix at a time, and is quick about it. */
    static Step oneByOne(long bytesPerJob, Consumer<LaunchContext> action) {
        return new ScratchStep(bytesPerJob, false, false, 1, 1, action);
    }

    /** For a library that takes one matrix at a time, and scratch of about its size. */
    public static Step looped(Matrices matrices, Consumer<LaunchContext> action) {
        return looped(matrices, 1, action);
    }

    /** The same for one that takes several. */
    public static Step looped(Matrices matrices, int perCall, Consumer<LaunchContext> action) {
        return new ScratchStep(matrices.elementsEach() * matrices.dtype().sizeBytes(), true, false, perCall, 1, action);
    }

    @Override
    public void enqueue(LaunchContext launch) {
        action.accept(launch);
    }

    @Override
    public long workspaceBytes(int jobs) {
        return bytesPerJob * jobs;
    }
}
