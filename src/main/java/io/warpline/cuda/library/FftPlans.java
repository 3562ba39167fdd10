package io.warpline.cuda.library;

import com.github.benmanes.caffeine.cache.stats.ConcurrentStatsCounter;
import com.github.benmanes.caffeine.cache.stats.StatsCounter;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.cuda.driver.DutyCycleLimiter;
import io.warpline.cuda.driver.FairExecutor;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.plan.Primitive;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One GPU's cuFFT plans. They hold tables on the device, so both their number and their lengths are bounded.
 *
 * <p>A plan for a new length can take a long time to make, and destroying one waits for the device. Both therefore happen
 * on threads of this cache, where they hold up no lane. A launch takes a plan out while it uses it, so no two streams
 * share one.
 *
 * <p>While cuFFT compiles and loads the code for a length, the driver lets no stream launch. Lengths that are not common
 * are endless, so planning them gets a limited share of the time.
 */
public final class FftPlans implements AutoCloseable {
    static final int MAX_PLANS = 256;

    /** A convolution of tens of millions of samples needs two plans of that length. */
    private static final long MAX_TOTAL_LENGTH = 1 << 27;

    /** When destroying falls so far behind that this many times the limits are idle, those who add plans destroy them too. */
    private static final int MAX_BACKLOG_FACTOR = 2;

    /** For each tenant. */
    private static final int MAX_RARE_WAITING = 256;

    private static final int MAX_COMMON_WAITING = 4096;
    private static final int TIME_PER_RARE_PLANNING = 20;
    private static final Duration RARE_PLANNING_ALLOWANCE = Duration.ofSeconds(2);

    public final StatsCounter lookups = new ConcurrentStatsCounter();

    private final GpuContext context;
    private final Cufft cufft;
    private final ExecutorService commonPlanner;
    private final ExecutorService rarePlanner;
    private final DutyCycleLimiter dutyCycle =
            new DutyCycleLimiter(TIME_PER_RARE_PLANNING, RARE_PLANNING_ALLOWANCE, System::nanoTime);
    private final FairExecutor<Cufft.Batch, Cufft.Batch> common;
    private final FairExecutor<Cufft.Batch, Cufft.Batch> rare;
    private final ExecutorService destroyer;
    private final AtomicBoolean trimming = new AtomicBoolean();

    /** The most recently used is first. */
    @GuardedBy("this")
    private final Deque<Cufft.Transform> idle = new ArrayDeque<>();

    @GuardedBy("this")
    private long totalLength;

    public FftPlans(GpuContext context, Cufft cufft) {
        this.context = context;
        this.cufft = cufft;
        this.commonPlanner = context.newThreads("fft-planner", 1);
        this.rarePlanner = context.newThreads("fft-rare-planner", 1);
        this.common =
                new FairExecutor<>(commonPlanner, MAX_COMMON_WAITING, () -> refusal(MAX_COMMON_WAITING), this::plan);
        this.rare = new FairExecutor<>(this::runLimited, MAX_RARE_WAITING, () -> refusal(MAX_RARE_WAITING), this::plan);
        this.destroyer = context.newThreads("fft-destroyer", 1);
    }

    /** Has a plan made in the tenant's turn, unless one is idle. */
    public CompletableFuture<?> prepare(Cufft.Batch batch, String tenant) {
        if (has(batch)) {
            return CompletableFuture.completedFuture(batch);
        }
        return (Primitive.Fft.isCommon(batch.length()) ? common : rare).submit(batch, tenant);
    }

    /** A plan that is the caller's alone until it is released. */
    public Cufft.Transform take(Cufft.Batch batch) {
        return takeIdle(batch).orElseGet(() -> {
            lookups.recordMisses(1);
            return context.loading(() -> cufft.plan(batch));
        });
    }

    /** The device must have finished with it. */
    public void release(Cufft.Transform transform) {
        synchronized (this) {
            idle.addFirst(transform);
            totalLength += transform.batch().length();
        }
        trimTo(MAX_BACKLOG_FACTOR);
        if (isPast(1) && trimming.compareAndSet(false, true)) {
            destroyer.execute(() -> {
                trimming.set(false);
                trimTo(1);
            });
        }
    }

    @Override
    public void close() {
        commonPlanner.close();
        rarePlanner.shutdownNow();
        rarePlanner.close();
        destroyer.execute(() -> trimTo(0));
        destroyer.close();
    }

    private Cufft.Batch plan(Cufft.Batch batch) {
        return context.faults.guard(() -> {
            release(take(batch));
            return batch;
        });
    }

    private static Problem refusal(int limit) {
        return Problem.of(
                Code.OVERLOADED,
                "%d transforms of new lengths are waiting to be planned. Try again later, or pad to a power of two.",
                limit);
    }

    private void runLimited(Runnable planning) {
        rarePlanner.execute(() -> {
            try {
                Thread.sleep(dutyCycle.delay());
                dutyCycle.run(planning);
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private synchronized boolean has(Cufft.Batch batch) {
        return idle.stream().anyMatch(transform -> transform.batch().equals(batch));
    }

    private synchronized Optional<Cufft.Transform> takeIdle(Cufft.Batch batch) {
        for (Iterator<Cufft.Transform> transforms = idle.iterator(); transforms.hasNext(); ) {
            Cufft.Transform transform = transforms.next();
            if (transform.batch().equals(batch)) {
                transforms.remove();
                totalLength -= batch.length();
                lookups.recordHits(1);
                return Optional.of(transform);
            }
        }
        return Optional.empty();
    }

    private synchronized boolean isPast(int factor) {
        return idle.size() > factor * MAX_PLANS || totalLength > factor * MAX_TOTAL_LENGTH;
    }

    private synchronized Optional<Cufft.Transform> takeSurplus(int factor) {
        if (!isPast(factor)) {
            return Optional.empty();
        }
        totalLength -= idle.getLast().batch().length();
        return Optional.of(idle.removeLast());
    }

    private void trimTo(int factor) {
        for (Optional<Cufft.Transform> oldest = takeSurplus(factor); oldest.isPresent(); oldest = takeSurplus(factor)) {
            context.libraryLock().lock();
            try {
                cufft.destroy(oldest.get());
            } finally {
                context.libraryLock().unlock();
            }
        }
    }
}
