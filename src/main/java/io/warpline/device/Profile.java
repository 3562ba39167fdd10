package io.warpline.device;

import io.warpline.plan.Plan;
import java.util.concurrent.atomic.AtomicLongArray;

/** How long each of a plan's instructions has taken. It adds up the slices of one that runs in pieces, from any thread. */
public final class Profile {
    private final AtomicLongArray nanos;

    public Profile(Plan plan) {
        this.nanos = new AtomicLongArray(plan.instructions().size());
    }

    public void add(int instruction, long elapsedNanos) {
        nanos.addAndGet(instruction, elapsedNanos);
    }

    public long nanosOf(int instruction) {
        return nanos.get(instruction);
    }
}
