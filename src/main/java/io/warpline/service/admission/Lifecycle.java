package io.warpline.service.admission;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.schedule.Failures;
import io.warpline.service.accounting.Tenant;

/** Whether this process still takes jobs. */
public final class Lifecycle {
    private final CrashIsolation isolation = new CrashIsolation(this::isEnding);
    private volatile boolean isDraining;
    private volatile boolean isDeviceLost;

    /**
     * The first stage of admission: a place among the jobs in flight. It takes the place first and looks second, so that a drain cannot
     * miss a request.
     */
    public Reservation enter(Tenant tenant) {
        Reservation reservation = tenant.memory().admit();
        if (isDraining) {
            reservation.close();
            throw Failures.SHUTTING_DOWN;
        }
        return reservation;
    }

    public CrashIsolation isolation() {
        return isolation;
    }

    public void beginDrain() {
        isDraining = true;
    }

    public void noteDeviceLost() {
        isDeviceLost = true;
    }

    public boolean isDraining() {
        return isDraining;
    }

    /** Whether it is too late to start background jobs. */
    public boolean isEnding() {
        return isDraining || isDeviceLost;
    }
}
