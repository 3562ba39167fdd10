package io.warpline.engine.executable;

import io.warpline.device.BlockPool;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import io.warpline.plan.Split;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The policy that cuts jobs. It cuts one that no device can hold, into parts of which each large lane can run one at a time, so
 * that upload, compute and download overlap. It cuts a long one that would keep the memory of short ones too. With several
 * devices it also cuts any that takes a while, if that adds little work. A job in shared memory is cut so that the bus never rests.
 *
 * <p>It looks at shapes and capacities, never at the load, so a job is cut in the same way every time.
 */
final class SplitPolicy {
    static final long MAX_PARTS = 1 << 16;

    /** A third of a millisecond. A shorter part would not pay for its launch. */
    private static final long MIN_PART_COST = 8L << 20;

    /** More parts than devices let a faster device take a larger share. */
    private static final int PARTS_PER_DEVICE = 4;

    private static final double MAX_OVERHEAD = 1.25;

    /** What counts against parts that cannot overlap, or that some devices cannot hold. */
    private static final double HANDICAP = 1.5;

    /** Folding gives up the same bits, so it must be better to be chosen. */
    private static final double FOLDING_HANDICAP = 1.1;

    /** What crosses the bus for one part, in the busier direction. The first part's upload and the last one's download overlap nothing. */
    private static final long OVERLAP_PART_BYTES = 4L << 20;

    /** With fewer, what overlaps does not pay for the launches. */
    private static final long MIN_OVERLAP_PARTS = 3;

    private record Candidate(ChosenSplit chosen, double score) {}

    private final List<DeviceCapacity> capacities;
    private final int largeLanes;
    private final Function<Plan, Executable> load;

    SplitPolicy(List<DeviceCapacity> capacities, int largeLanes, Function<Plan, Executable> load) {
        this.capacities = capacities;
        this.largeLanes = largeLanes;
        this.load = load;
    }

    boolean fits(Executable executable) {
        return capacities.stream().anyMatch(capacity -> capacity.couldHold(executable));
    }

    /** Empty if the job is better off whole, or cannot be cut to fit. */
    Optional<ChosenSplit> choose(Executable whole) {
        long wanted = capacities.size() == 1
                ? 1
                : Math.clamp(whole.cost() / MIN_PART_COST, 1, (long) PARTS_PER_DEVICE * capacities.size());
        if (!fits(whole)) {
            // Other last bits are better than a refusal.
            return best(whole, splitsOf(whole, split -> !split.cutsIntoItems()), wanted)
                    .or(() -> best(whole, splitsOf(whole, Split::cutsIntoItems), wanted));
        }
        boolean isGreedy =
                capacities.stream().allMatch(capacity -> capacity.neededBytes(whole) > capacity.capacityFor(whole));
        if (wanted == 1 && !isGreedy) {
            return Optional.empty();
        }
        // A stored tensor that fits is to stay on the device.
        List<Split> splits = splitsOf(whole, split -> !split.cutsStoredTensor() && !split.cutsIntoItems());
        return LongStream.iterate(Math.max(2, wanted), parts -> parts > 1, parts -> parts / 2)
                .boxed()
                .flatMap(parts -> best(whole, splits, parts).stream())
                .filter(chosen -> chosen.cost() <= MAX_OVERHEAD * (double) whole.cost())
                .findFirst();
    }

    /**
     * Cuts a job that fits, so that a lane can upload some parts while it computes and downloads others. Empty unless the parts give the same bits, and each
     * computes in less time than it spends on the bus: a job that mostly computes needs the whole device more.
     */
    Optional<ChosenSplit> overlap(Executable whole) {
        Plan plan = whole.plan();
        long busBytes = Math.max(Buffer.totalBytes(plan.uploads()), Buffer.totalBytes(plan.downloads()));
        long parts = Math.min(MAX_PARTS, Math.ceilDiv(busBytes, OVERLAP_PART_BYTES));
        if (parts < MIN_OVERLAP_PARTS || !whole.isBoundByBus() || !fits(whole)) {
            return Optional.empty();
        }
        List<Split> splits =
                splitsOf(whole, split -> !split.isFolded() && !split.cutsStoredTensor() && !split.cutsIntoItems());
        return best(whole, splits, parts)
                .filter(chosen -> chosen.cost() <= MAX_OVERHEAD * (double) whole.cost())
                .filter(chosen -> chosen.full().executable().isBoundByBus() && fits(whole.overlapping(chosen)));
    }

    private static List<Split> splitsOf(Executable whole, Predicate<Split> isTaken) {
        return whole.plan().splits().stream().filter(isTaken).toList();
    }

    private Optional<ChosenSplit> best(Executable whole, List<Split> splits, long leastParts) {
        Comparator<DeviceCapacity> bySize = Comparator.comparingLong(DeviceCapacity::largeCapacityBytes);
        DeviceCapacity smallest = Collections.min(capacities, bySize);
        List<Candidate> candidates = new ArrayList<>();
        for (Split split : splits) {
            Executable single = stage(split.part(1)).executable();
            for (DeviceCapacity capacity : Stream.of(smallest, Collections.max(capacities, bySize))
                    .distinct()
                    .toList()) {
                for (int sharers : new TreeSet<>(List.of(1, largeLanes))) {
                    double handicap = (capacity.equals(smallest) ? 1 : HANDICAP)
                            * (sharers == largeLanes ? 1 : HANDICAP)
                            * (split.isFolded() ? FOLDING_HANDICAP : 1);
                    sized(split, single, leastParts, capacity, limitOf(whole, single, capacity, sharers))
                            .ifPresent(chosen -> candidates.add(new Candidate(chosen, handicap * chosen.cost())));
                }
            }
        }
        return candidates.stream()
                .min(Comparator.comparingDouble(Candidate::score))
                .map(Candidate::chosen);
    }

    /** What each of {@code sharers} parts may take. {@code single} is a part of one item, and may need more than a long job's share. */
    private static long limitOf(Executable whole, Executable single, DeviceCapacity capacity, int sharers) {
        long bytes = capacity.neededBytes(single) > capacity.capacityFor(whole)
                ? capacity.largeCapacityBytes()
                : capacity.capacityFor(whole);
        return Math.max(capacity.memory().arenaBytes(), (bytes - single.externalBytes()) / sharers);
    }

    /** The fewest parts that each stay within the limit. */
    private Optional<ChosenSplit> sized(
            Split split, Executable single, long leastParts, DeviceCapacity capacity, long limit) {
        if (!capacity.couldHold(single) || BlockPool.blockSize(single.footprintBytes()) > limit) {
            return Optional.empty();
        }
        long items = split.length();
        for (long parts = Math.clamp(leastParts, 2, items); parts <= MAX_PARTS; ) {
            long partItems = Math.ceilDiv(items, parts);
            ChosenSplit.Stage full = stage(split.part(partItems));
            ChosenSplit.Stage last = items % partItems == 0 ? full : stage(split.part(items % partItems));
            long needed = BlockPool.blockSize(Math.max(
                    full.executable().footprintBytes(), last.executable().footprintBytes()));
            if (needed <= limit) {
                ChosenSplit.Stage combine =
                        split.isFolded() ? stage(split.combine(Math.ceilDiv(items, partItems))) : null;
                return combine == null || fits(combine.executable())
                        ? Optional.of(new ChosenSplit(items, partItems, full, last, combine))
                        : Optional.empty();
            }
            // A footprint grows about in step with the items, from that of one.
            double share = (double) (limit - single.footprintBytes()) / (double) (needed - single.footprintBytes());
            parts = Math.ceilDiv(items, Math.max(1, (long) ((double) partItems * share)));
        }
        return Optional.empty();
    }

    private ChosenSplit.Stage stage(Split.Stage planned) {
        return new ChosenSplit.Stage(planned, load.apply(planned.plan()));
    }
}
