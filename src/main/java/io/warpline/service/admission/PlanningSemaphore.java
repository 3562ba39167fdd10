package io.warpline.service.admission;

import io.warpline.ops.Routine;
import io.warpline.plan.HeapShares;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Makes long jobs take turns at planning, since the heap has no room for the largest graph on every worker. */
final class PlanningSemaphore {
    /** A factorisation's. A graph's size is known only once it has been built. */
    private static final int KIB_PER_STEP = 32;

    private static final int MAX_GRAPH_KIB = Math.toIntExact(HeapShares.MAX_GRAPH_BYTES / 1024);

    private final Semaphore room = new Semaphore(HeapShares.LARGEST_GRAPHS_AT_ONCE * MAX_GRAPH_KIB, true);

    /** Every worker can have a graph of this size, so a short job never waits. */
    private final int shortKib;

    PlanningSemaphore(int workers) {
        this.shortKib = MAX_GRAPH_KIB / workers;
    }

    /** For a worker, so that no more wait than there are workers. */
    <T> T run(Routine routine, Supplier<T> planning) {
        int kib = Math.min(MAX_GRAPH_KIB, routine.extent().steps() * KIB_PER_STEP);
        if (kib <= shortKib) {
            return planning.get();
        }
        room.acquireUninterruptibly(kib);
        try {
            return planning.get();
        } finally {
            room.release(kib);
        }
    }
}
