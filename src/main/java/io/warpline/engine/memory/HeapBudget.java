package io.warpline.engine.memory;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.device.Budget;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.util.concurrent.atomic.AtomicInteger;

/** The Java heap that the steps and plans of jobs in flight may take. An object counts once, however many jobs share it. */
final class HeapBudget {
    /** One job's hold on an object. */
    final class Hold {
        private final AtomicInteger holders;
        private final long sizeBytes;

        private Hold(AtomicInteger holders, long sizeBytes) {
            this.holders = holders;
            this.sizeBytes = sizeBytes;
        }

        void release() {
            if (holders.decrementAndGet() == 0) {
                budget.giveBack(sizeBytes);
            }
        }
    }

    private final Budget budget;
    private final long negligibleBytes;

    /** By identity. */
    private final LoadingCache<Object, AtomicInteger> holdersOf =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(_ -> new AtomicInteger());

    HeapBudget(long limitBytes, int maxJobs) {
        this(new Budget(limitBytes), limitBytes / Math.max(1, maxJobs) / 2);
    }

    private HeapBudget(Budget budget, long negligibleBytes) {
        this.budget = budget;
        this.negligibleBytes = negligibleBytes;
    }

    HeapBudget part(int percent) {
        return new HeapBudget(budget.part(percent), negligibleBytes);
    }

    /** Every job could have an object this small, so the limit on jobs bounds those, and long jobs cannot crowd out short ones. */
    boolean isNegligible(long sizeBytes) {
        return sizeBytes <= negligibleBytes;
    }

    /**
     * It takes no lock once the object is known, which must have the same size each time.
     *
     * @throws Problem if there is no room now
     */
    Hold hold(Object object, long sizeBytes) {
        // A job has steps and a plan, and when it is alone both must fit.
        long counted = Math.min(sizeBytes, budget.limit() / 2);
        AtomicInteger holders = holdersOf.get(object);
        boolean isCounted = holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
        if (!isCounted) {
            if (!budget.tryTake(counted)) {
                throw Problem.of(
                        Code.OVERLOADED,
                        "Other jobs' steps and plans hold their share of the Java heap (%s), and this one needs %s more. Try again shortly.",
                        budget.describe("-Xmx"),
                        ByteSizes.describe(counted));
            }
            if (holders.getAndIncrement() > 0) {
                budget.giveBack(counted);
            }
        }
        return new Hold(holders, counted);
    }
}
