package io.warpline.device;

import io.warpline.ops.Plan;
import java.util.concurrent.CompletableFuture;

/** A plan that one device has prepared to run. */
public interface Program {
    Plan plan();

    Layout layout();

    /** Starts to compile the kernels, and whatever else is slow to prepare. A lane must not be given the program before that ends. */
    CompletableFuture<?> prepare();

    /** Scratch memory that a launch of {@code jobs} is expected to need, beside the plan's values. */
    long workspaceBytes(int jobs);

    /** Whether a launch takes long however little memory it needs. */
    default boolean isSlow() {
        return false;
    }

    /** The device memory of a launch. It is at most {@code jobs} times that of one job. */
    default long footprintBytes(int jobs) {
        return layout().sizeBytes(jobs) + Frame.align(workspaceBytes(jobs));
    }
}
