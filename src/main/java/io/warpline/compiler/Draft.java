package io.warpline.compiler;

import io.warpline.plan.BoundPlan;
import java.util.concurrent.atomic.AtomicBoolean;

/** What a job runs on if it will not wait for fused kernels of its own. */
public final class Draft {
    private final BoundPlan plan;
    private final boolean isFinal;
    private final AtomicBoolean hasRun = new AtomicBoolean();
    private final AtomicBoolean isBeingReplaced = new AtomicBoolean();

    Draft(BoundPlan plan, boolean isFinal) {
        this.plan = plan;
        this.isFinal = isFinal;
    }

    public BoundPlan plan() {
        return plan;
    }

    /**
     * Counts a use, and returns whether the caller should now have the final plan made and compiled. Many graphs run only once, so the
     * first use never does.
     */
    public boolean beginReplacing() {
        return !isFinal && hasRun.getAndSet(true) && isBeingReplaced.compareAndSet(false, true);
    }

    /** Lets a later use begin again, for when the final plan has been evicted, or other outputs are kept. */
    public void endReplacing() {
        isBeingReplaced.set(false);
    }
}
