package io.warpline.engine;

import io.warpline.device.BlockPool;
import io.warpline.plan.Plan;
import io.warpline.plan.Split;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The policy that cuts jobs. It cuts one that no device can hold, into parts of which each large lane can run one at a time, so
 * that upload, compute and download overlap. It cuts a long one that would keep the memory of short ones too. With several
 * devices it also cuts any that takes a while, if that adds little work.
 *
 * <p>It looks at shapes and capacities, never at the load, so a job is cut in the same way every time.
 */
final class Divider {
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

    private record Candidate(Division division, double score) {}

    private final List<Room> rooms;
    private final int largeLanes;
    private final Function<Plan, Loaded> load;

    Divider(List<Room> rooms, int largeLanes, Function<Plan, Loaded> load) {
        this.rooms = rooms;
        this.largeLanes = largeLanes;
        this.load = load;
    }

    boolean fits(Loaded loaded) {
        return rooms.stream().anyMatch(room -> room.couldHold(loaded));
    }

    /** Empty if the job is better off whole, or cannot be cut to fit. */
    Optional<Division> divide(Loaded whole) {
        long wanted = rooms.size() == 1
                ? 1
                : Math.clamp(whole.cost() / MIN_PART_COST, 1, (long) PARTS_PER_DEVICE * rooms.size());
        if (!fits(whole)) {
            return best(whole, whole.plan().splits(), wanted);
        }
        boolean isGreedy = rooms.stream().allMatch(room -> room.neededBytes(whole) > room.capacityFor(whole));
        if (wanted == 1 && !isGreedy) {
            return Optional.empty();
        }
        // A stored tensor that fits is to stay on the device.
        List<Split> splits = whole.plan().splits().stream()
                .filter(split -> !split.cutsStoredTensor())
                .toList();
        return LongStream.iterate(Math.max(2, wanted), parts -> parts > 1, parts -> parts / 2)
                .boxed()
                .flatMap(parts -> best(whole, splits, parts).stream())
                .filter(division -> division.cost() <= MAX_OVERHEAD * (double) whole.cost())
                .findFirst();
    }

    private Optional<Division> best(Loaded whole, List<Split> splits, long leastParts) {
        Comparator<Room> bySize = Comparator.comparingLong(Room::largeCapacityBytes);
        Room smallest = Collections.min(rooms, bySize);
        List<Candidate> candidates = new ArrayList<>();
        for (Split split : splits) {
            Loaded single = stage(split.part(1)).loaded();
            for (Room room : Stream.of(smallest, Collections.max(rooms, bySize))
                    .distinct()
                    .toList()) {
                for (int sharers : new TreeSet<>(List.of(1, largeLanes))) {
                    double handicap = (room.equals(smallest) ? 1 : HANDICAP)
                            * (sharers == largeLanes ? 1 : HANDICAP)
                            * (split.isFolded() ? FOLDING_HANDICAP : 1);
                    sized(split, single, leastParts, room, limitOf(whole, single, room, sharers))
                            .ifPresent(division -> candidates.add(new Candidate(division, handicap * division.cost())));
                }
            }
        }
        return candidates.stream()
                .min(Comparator.comparingDouble(Candidate::score))
                .map(Candidate::division);
    }

    /** What each of {@code sharers} parts may take. {@code single} is a part of one item, and may need more than a long job's share. */
    private static long limitOf(Loaded whole, Loaded single, Room room, int sharers) {
        long capacity = room.neededBytes(single) > room.capacityFor(whole)
                ? room.largeCapacityBytes()
                : room.capacityFor(whole);
        return Math.max(room.memory().arenaBytes(), (capacity - single.externalBytes()) / sharers);
    }

    /** The fewest parts that each stay within the limit. */
    private Optional<Division> sized(Split split, Loaded single, long leastParts, Room room, long limit) {
        if (!room.couldHold(single) || BlockPool.blockSize(single.footprintBytes()) > limit) {
            return Optional.empty();
        }
        long items = split.length();
        for (long parts = Math.clamp(leastParts, 2, items); parts <= MAX_PARTS; ) {
            long partItems = Math.ceilDiv(items, parts);
            Division.Stage full = stage(split.part(partItems));
            Division.Stage last = items % partItems == 0 ? full : stage(split.part(items % partItems));
            long needed = BlockPool.blockSize(
                    Math.max(full.loaded().footprintBytes(), last.loaded().footprintBytes()));
            if (needed <= limit) {
                Division.Stage merge = split.isFolded() ? stage(split.combine(Math.ceilDiv(items, partItems))) : null;
                return merge == null || fits(merge.loaded())
                        ? Optional.of(new Division(items, partItems, full, last, merge))
                        : Optional.empty();
            }
            // A footprint grows about in step with the items, from that of one.
            double share = (double) (limit - single.footprintBytes()) / (double) (needed - single.footprintBytes());
            parts = Math.ceilDiv(items, Math.max(1, (long) ((double) partItems * share)));
        }
        return Optional.empty();
    }

    private Division.Stage stage(Split.Stage pieces) {
        return new Division.Stage(pieces, load.apply(pieces.plan()));
    }
}
