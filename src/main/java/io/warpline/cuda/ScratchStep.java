package io.warpline.cuda;

import io.warpline.ops.Matrices;
import java.util.function.Consumer;

/** A step that is only an action, and the scratch memory that it expects for one job. */
record ScratchStep(long bytesPerJob, boolean isSlow, Consumer<Launch> action) implements Step {
    /** For a library that takes one matrix at a time, and scratch of about its size. */
    static Step looped(Matrices matrices, Consumer<Launch> action) {
        return new ScratchStep(matrices.elementsEach() * matrices.dtype().sizeBytes(), true, action);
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
