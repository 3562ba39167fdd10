package io.warpline.engine.executable;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.device.Device;
import io.warpline.plan.HeapShares;
import io.warpline.plan.Plan;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides how each plan runs on these devices, whole or in parts, and remembers it. */
public final class Executables {
    private record Key(Plan plan, Set<Integer> kept, boolean overlapsCopies) {}

    private final List<Device> devices;
    private final List<DeviceCapacity> capacities;
    private final double maxJobSeconds;
    private final SplitPolicy policy;
    private final LoadingCache<Key, Strategy> known;

    public Executables(List<Device> devices, List<DeviceCapacity> capacities, int largeLanes, Duration maxJobTime) {
        this.devices = devices;
        this.capacities = capacities;
        this.maxJobSeconds = (double) maxJobTime.toMillis() / 1000;
        this.policy = new SplitPolicy(capacities, largeLanes, this::load);
        this.known = Caffeine.newBuilder()
                .maximumWeight(HeapShares.MAX_CACHED_WEIGHT)
                .<Key, Strategy>weigher((_, strategy) -> HeapShares.weightOf(strategy.heapBytes()))
                .executor(Runnable::run)
                .build(key -> choose(key.plan(), key.kept(), key.overlapsCopies()));
    }

    /**
     * It takes a while for a plan that is not {@linkplain #ifLoaded loaded}.
     *
     * @param kept the positions of the outputs that are to be stored
     * @param overlapsCopies see {@link SplitPolicy#overlap}
     * @throws Problem if the plan can never run
     */
    public Strategy of(Plan plan, Set<Integer> kept, boolean overlapsCopies) {
        return known.get(new Key(plan, Set.copyOf(kept), overlapsCopies));
    }

    /** The same if it takes no more than a look-up, and otherwise null. */
    public @Nullable Strategy ifLoaded(Plan plan, Set<Integer> kept, boolean overlapsCopies) {
        return known.getIfPresent(new Key(plan, kept, overlapsCopies));
    }

    /**
     * The same, without the cache. Outputs that are to stay are made on one device. If none has room for that, they come to the host as
     * the others do.
     */
    public Strategy choose(Plan plan, Set<Integer> kept, boolean overlapsCopies) {
        if (!kept.isEmpty()) {
            Executable keeping = load(plan.keeping(kept));
            if (policy.fits(keeping)) {
                requireTimeFor(keeping);
                return new Strategy(keeping, null, kept);
            }
        }
        Executable whole = load(plan);
        requireTimeFor(whole);
        ChosenSplit split = policy.choose(whole).orElse(null);
        ChosenSplit overlapped =
                split == null && overlapsCopies ? policy.overlap(whole).orElse(null) : null;
        if (overlapped != null) {
            return Strategy.overlapped(whole, overlapped, kept);
        }
        if (split == null && !policy.fits(whole)) {
            DeviceCapacity largest =
                    Collections.max(capacities, Comparator.comparingLong(DeviceCapacity::largeCapacityBytes));
            throw Problem.tooLarge(
                    "The job needs %s of device memory and cannot be cut into parts that fit the %s that a device has for one. Send a smaller job, or raise WARPLINE_DEVICE_MEMORY.",
                    ByteSizes.describe(largest.neededBytes(whole)), ByteSizes.describe(largest.largeCapacityBytes()));
        }
        return new Strategy(whole, split, kept);
    }

    private void requireTimeFor(Executable whole) {
        if (whole.nanos() / 1e9 > maxJobSeconds) {
            throw Problem.tooLarge(
                    "The job would keep a device busy for about %s seconds, and the limit is %s. %s, send less work at once, or raise WARPLINE_MAX_JOB_TIME.",
                    rounded(whole.nanos() / 1e9),
                    rounded(maxJobSeconds),
                    whole.plan().loops().all().isEmpty()
                            ? "Check that its shapes broadcast as you meant"
                            : "A loop counts with all the trips that it may take, so lower its max_trips");
        }
    }

    private static String rounded(double seconds) {
        return BigDecimal.valueOf(seconds)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    private Executable load(Plan plan) {
        return Executable.of(plan, devices, capacities);
    }
}
