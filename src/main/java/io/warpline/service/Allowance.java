package io.warpline.service;

import java.util.concurrent.Semaphore;

/** The bytes of tensors that one source's jobs may hold together, so that a backlog leaves memory for synchronous jobs. Jobs wait in turn. */
final class Allowance {
    private static final int UNIT_BYTES = 1 << 10;

    private final int units;
    private final Semaphore free;

    Allowance(long limitBytes) {
        this.units = Math.clamp(limitBytes / UNIT_BYTES, 1, Integer.MAX_VALUE);
        this.free = new Semaphore(units, true);
    }

    /** Returns what to give back. A very large job takes three quarters, so that it runs beside small ones but no other such. */
    int take(long sizeBytes) {
        int taken = Math.clamp(sizeBytes / UNIT_BYTES, 1, units - units / 4);
        free.acquireUninterruptibly(taken);
        return taken;
    }

    void giveBack(int taken) {
        free.release(taken);
    }
}
