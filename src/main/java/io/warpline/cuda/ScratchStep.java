package io.warpline.cuda;

import io.warpline.plan.Matrices;
import java.util.function.Consumer;

/** A step that is only an action, and the scratch memory that it expects for one job. */
record ScratchStep(long bytesPerJob, boolean isSlow, boolean isReplayable, int matricesPerCall, Consumer<Launch> action)
        implements Step {
    static Step ofKernel(long bytesPerJob, boolean isSlow, Consumer<Launch> action) {
        return new ScratchStep(bytesPerJob, isSlow, true, 0, action);
    }

    static Step ofLibrary(long bytesPerJob, Consumer<Launch> action) {
        return new ScratchStep(bytesPerJob, false, false, 0, action);
    }

    /** For a library that takes one matrix at a time, and is quick about it. */
    static Step oneByOne(long bytesPerJob, Consumer<Launch> action) {
        return new ScratchStep(bytesPerJob, false, false, 1, action);
    }

    /** For a library that takes one matrix at a time, and scratch of about its size. */
    static Step looped(Matrices matrices, Consumer<Launch> action) {
        return looped(matrices, 1, action);
    }

    /** The same for one that takes several. */
    static Step looped(Matrices matrices, int perCall, Consumer<Launch> action) {
        return new ScratchStep(matrices.elementsEach() * matrices.dtype().sizeBytes(), true, false, perCall, action);
    }

    @Override
    public void enqueue(Launch launch) {
        action.accept(launch);
    }

    @Override
    public long workspaceBytes(int jobs) {
        return bytesPerJob * jobs;
    }
}
