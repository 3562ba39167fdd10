package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Indices;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shares the elements of a tensor among the threads of one item, and writes the loops over each thread's share. */
public final class Team {
    /** One element. A thread for which the guard fails has some other valid position, and must not count it or write it. */
    public record Position(List<Index> at, @Nullable Value guard) {}

    /** The first {@code width} members take {@code vector} adjacent positions each, in turn. With no width, each member takes all. */
    public record Spread(int width, int vector) {
        static final Spread NONE = new Spread(0, 1);

        long shareOf(long length) {
            return width == 0 ? length : Math.ceilDiv(length, (long) width * vector) * vector;
        }
    }

    /** A spread of one axis of a shape, or of all its elements in row-major order. */
    public record Share(Shape shape, int axis, Spread spread) {
        public static final int FLAT = -1;

        /** Every thread takes every element. */
        public static Share whole(long[] lengths) {
            return new Share(Shape.of(lengths), 0, Spread.NONE);
        }

        public long elements() {
            return shape.elementCount();
        }

        /** How many one thread takes. */
        public long count() {
            return axis == FLAT || shape.rank() == 0
                    ? spread.shareOf(elements())
                    : elements() / shape.length(axis) * spread.shareOf(shape.length(axis));
        }
    }

    /** The instructions that a trip of a loop should have, so that its loads overlap. */
    private static final double TRIP_INSTRUCTIONS = 160;

    private static final int MAX_UNROLLED_IN_TRIP = 8;

    /** So many adjacent float32 make one access. */
    private static final int PACKED = 4;

    private final Mapping mapping;
    private final Code code;
    private final Indices indices;
    private final Index member;

    /** By the length of an axis. A transform says how it leaves its results, so that their readers find them in registers. */
    private final Map<Long, Spread> preferred = new HashMap<>();

    private final Map<Index, List<Index>> siblings = new HashMap<>();

    Team(Mapping mapping, Code code, Indices indices) {
        this.mapping = mapping;
        this.code = code;
        this.indices = indices;
        this.member = indices.of(
                code.let(1, Cost.ONE, "Team::member()"),
                mapping.threads() - 1,
                true,
                lane -> mapping.isAcross() ? lane / mapping.items() % mapping.threads() : lane % mapping.threads());
    }

    public int size() {
        return mapping.threads();
    }

    /** Which of its warp's items a lane works on. */
    int placeOf(int lane) {
        return mapping.isAcross() ? lane % mapping.items() : lane / mapping.threads();
    }

    /** The guard of what all the members have, and one writes. */
    @Nullable
    public Value isLeader() {
        return isInFirst(1);
    }

    public void prefer(long length, Spread spread) {
        preferred.put(length, spread);
    }

    /** The positions that this thread takes along with one, in the same trip. */
    public List<Index> siblingsOf(Index index) {
        return siblings.getOrDefault(index, List.of(index));
    }

    /** With {@code byRows}, a thread should have whole rows, since their elements share work. */
    public Share share(long[] lengths, boolean byRows) {
        long elements = Share.whole(lengths).elements();
        Share flat = new Share(Shape.of(lengths), Share.FLAT, spreadOf(elements, true));
        Share best = null;
        long inner = 1;
        for (int axis = lengths.length - 1; axis >= 0; inner *= lengths[axis--]) {
            Share own = new Share(Shape.of(lengths), axis, spreadOf(lengths[axis], inner == 1));
            if (lengths[axis] > 1 && (best == null || own.count() < best.count() + (byRows ? 1 : 0))) {
                best = own;
            }
        }
        return best != null && (double) best.count() <= (byRows ? 1.7 : 1.2) * (double) flat.count() ? best : flat;
    }

    /** {@code work} is the instructions for one element. With none, every loop is written out. */
    public void each(Share share, double work, Consumer<Position> body) {
        if (share.axis() == Share.FLAT) {
            along(
                    share.elements(),
                    share.spread(),
                    work,
                    (index, guard) -> body.accept(
                            new Position(indices.unflatten(index, share.shape().lengths()), guard)));
        } else {
            each(share, work * (double) share.count(), new Position(List.of(), null), body);
        }
    }

    private void each(Share share, double work, Position outer, Consumer<Position> body) {
        int axis = outer.at().size();
        if (axis == share.shape().rank()) {
            body.accept(outer);
            return;
        }
        Spread spread = axis == share.axis() ? share.spread() : Spread.NONE;
        double inner = work / (double) spread.shareOf(share.shape().length(axis));
        along(share.shape().length(axis), spread, inner, (index, guard) -> {
            List<Index> at = new ArrayList<>(outer.at());
            at.add(index);
            each(share, inner, new Position(at, code.both(outer.guard(), guard)), body);
        });
    }

    /** The rows of a matrix that this thread has, if each {@code group} adjacent members share them all. */
    public List<Position> rowsOf(long count, int group) {
        Index lane = indices.divide(member, group).remainder();
        List<Position> rows = new ArrayList<>();
        for (long first = 0; first < count; first += group) {
            Index row = lane.plus(first);
            rows.add(new Position(List.of(indices.clamped(row, count - 1)), indices.isAtMost(row, count - 1)));
        }
        return rows;
    }

    /** The guard of what every such group has, and one writes. */
    @Nullable
    public Value isInFirst(int group) {
        return indices.isAtMost(member, group - 1);
    }

    /** Which of the team's warps this thread is in. */
    public Index warp() {
        return indices.divide(member, KernelCall.WARP).quotient();
    }

    private Spread spreadOf(long length, boolean isInnermost) {
        Spread known = preferred.get(length);
        if (known != null && isInnermost) {
            return known;
        }
        int vector = mapping.vector();
        vector = isInnermost && length % vector == 0 && 2 * length > (long) size() * vector ? vector : 1;
        return new Spread((int) Math.min(size(), length / vector), vector);
    }

    private void along(long length, Spread spread, double work, BiConsumer<Index, @Nullable Value> body) {
        long step = (long) Math.max(1, spread.width()) * spread.vector();
        long whole = length / step;
        double turn = work * spread.vector();
        long done = 0;
        if (whole >= 4 && (double) whole * turn > mapping.unrolled()) {
            int least = step == 1 && turn <= TRIP_INSTRUCTIONS ? PACKED : 1;
            long unrolled = Long.highestOneBit(
                    Math.min(whole / 2, Math.clamp((long) (TRIP_INSTRUCTIONS / turn), least, MAX_UNROLLED_IN_TRIP)));
            long trips = whole / unrolled;
            code.loop(trips, counter -> {
                Index first = indices.of(counter, trips - 1, false, _ -> 0).times(unrolled);
                turns(length, spread, first, unrolled, body);
            });
            done = trips * unrolled;
        }
        turns(length, spread, Index.of(done), Math.ceilDiv(length, step) - done, body);
    }

    private void turns(long length, Spread spread, Index first, long count, BiConsumer<Index, @Nullable Value> body) {
        int width = Math.max(1, spread.width());
        long last = length / spread.vector() - 1;
        Value takesPart = spread.width() == 0 ? null : indices.isAtMost(member, width - 1);
        Index lane = indices.clamped(member, width - 1);
        List<Index> positions = new ArrayList<>();
        List<@Nullable Value> guards = new ArrayList<>();
        code.requireRoomFor(count);
        for (long turn = 0; turn < count; turn++) {
            Index vector = first.plus(turn).times(width).plus(lane);
            Value guard = code.both(takesPart, indices.isAtMost(vector, last));
            for (int offset = 0; offset < spread.vector(); offset++) {
                positions.add(
                        indices.clamped(vector, last).times(spread.vector()).plus(offset));
                guards.add(guard);
            }
        }
        positions.forEach(position -> siblings.put(position, positions));
        for (int place = 0; place < positions.size(); place++) {
            body.accept(positions.get(place), guards.get(place));
        }
    }
}
