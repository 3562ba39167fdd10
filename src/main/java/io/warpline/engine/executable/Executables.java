package io.warpline.engine.executable;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.device.Device;
import io.warpline.ops.Planner;
import io.warpline.plan.Plan;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Decides how each plan runs on these devices, whole or in parts, and remembers it. */
public final class Executables {
    private record Key(Plan plan, boolean keepsOutputs) {}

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
                .maximumWeight(Planner.MAX_CACHED_WEIGHT)
                .<Key, Strategy>weigher((_, strategy) -> strategy.weight())
                .executor(Runnable::run)
                .build(this::find);
    }

    /** Throws a {@link Problem} if the plan can never run. */
    public Strategy of(Plan plan, boolean keepsOutputs) {
        return known.get(new Key(plan, keepsOutputs));
    }

    /** Outputs that are to stay must be made on one device, unless none has room. */
    private Strategy find(Key key) {
        Executable whole = load(
                key.keepsOutputs()
                        ? key.plan()
                                .keeping(IntStream.range(0, key.plan().outputs().size())
                                        .boxed()
                                        .collect(Collectors.toSet()))
                        : key.plan());
        if (whole.nanos() / 1e9 > maxJobSeconds) {
            throw Problem.tooLarge(
                    "The job would keep a device busy for about %s seconds, and the limit is %s. Check that its shapes broadcast as you meant, send less work at once, or raise WARPLINE_MAX_JOB_TIME.",
                    rounded(whole.nanos() / 1e9), rounded(maxJobSeconds));
        }
        if (key.keepsOutputs() && !policy.fits(whole)) {
            return find(new Key(key.plan(), false));
        }
        ChosenSplit split = key.keepsOutputs() ? null : policy.choose(whole).orElse(null);
        if (split == null && !policy.fits(whole)) {
            DeviceCapacity largest =
                    Collections.max(capacities, Comparator.comparingLong(DeviceCapacity::largeCapacityBytes));
            throw Problem.tooLarge(
                    "The job needs %s of device memory and cannot be cut into parts that fit the %s that a device has for one. Send a smaller job, or raise WARPLINE_DEVICE_MEMORY.",
                    ByteSizes.describe(largest.neededBytes(whole)), ByteSizes.describe(largest.largeCapacityBytes()));
        }
        return new Strategy(whole, split);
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
