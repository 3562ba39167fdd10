package io.warpline.device;

import static java.util.Objects.requireNonNull;

import io.warpline.plan.Buffer;
import io.warpline.plan.BufferUses;
import io.warpline.plan.Loop;
import io.warpline.plan.Plan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Puts a plan's buffers in slots of a launch's memory. After its last use a buffer gives up its slot, which a later one takes
 * over, and widens if need be. So a long pipeline needs about as much memory as its hungriest step.
 *
 * <p>Small uploads and downloads have the first slots, in order and to themselves, so that each side crosses in one copy.
 */
public final class Layout {
    private static final int NO_SLOT = -1;
    private static final int MAX_SLACK = 8;

    final Plan plan;
    private final int[] slotOf;
    private final List<Long> widths = new ArrayList<>();

    public Layout(Plan plan) {
        this.plan = plan;
        this.slotOf = new int[plan.buffers().size()];
        Arrays.fill(slotOf, NO_SLOT);
        Set<Buffer> placed = new HashSet<>(plan.external());
        Stream.concat(plan.uploads().stream(), plan.downloads().stream())
                .filter(buffer -> Lane.Buffers.isSmall(buffer) && placed.add(buffer))
                .forEach(buffer -> place(buffer, new TreeMap<>()));

        List<List<Buffer>> uses = new ArrayList<>(List.of(plan.uploads()));
        plan.primitives().forEach(step -> uses.add(BufferUses.of(step)));
        uses.add(plan.downloads());
        holdThroughLoops(plan, uses);
        Map<Buffer, Integer> lastUse = new LinkedHashMap<>();
        for (int time = 0; time < uses.size(); time++) {
            for (Buffer buffer : uses.get(time)) {
                lastUse.put(buffer, time);
            }
        }
        lastUse.keySet().removeAll(placed);
        NavigableMap<Long, Deque<Integer>> free = new TreeMap<>();
        for (int time = 0; time < uses.size(); time++) {
            uses.get(time).stream().filter(placed::add).forEach(buffer -> place(buffer, free));
            for (Buffer buffer : uses.get(time)) {
                if (lastUse.remove(buffer, time)) {
                    int slot = slotOf[buffer.index()];
                    free.computeIfAbsent(widths.get(slot), _ -> new ArrayDeque<>())
                            .add(slot);
                }
            }
        }
    }

    /** What a loop finds in memory must last through every trip, and so must what its test writes. The first uses are the uploads. */
    private static void holdThroughLoops(Plan plan, List<List<Buffer>> uses) {
        Set<Buffer> earlier = new HashSet<>();
        int time = 0;
        for (Loop loop : plan.loops().all()) {
            for (; time <= loop.first(); time++) {
                earlier.addAll(uses.get(time));
            }
            List<Buffer> own = BufferUses.of(loop.primitive());
            List<Buffer> held = uses.subList(loop.first() + 1, loop.end() + 1).stream()
                    .flatMap(List::stream)
                    .filter(earlier::contains)
                    .distinct()
                    .toList();
            uses.set(
                    loop.first() + 1,
                    Stream.concat(uses.get(loop.first() + 1).stream(), own.stream())
                            .toList());
            uses.set(
                    loop.end(),
                    Stream.of(uses.get(loop.end()), own, held)
                            .flatMap(List::stream)
                            .toList());
        }
    }

    /** What the slots of so many jobs take. */
    public long sizeBytes(int jobs) {
        long total = 0;
        for (long width : widths) {
            total += Frame.align(width * jobs);
        }
        return total;
    }

    /** What the plan's external buffers take from the pool. */
    public long externalBytes() {
        return plan.external().stream()
                .mapToLong(buffer -> BlockPool.blockSize(buffer.sizeBytes()))
                .sum();
    }

    /** The address of each buffer that has a slot. */
    long[] addresses(int jobs, long baseAddress) {
        long[] starts = new long[widths.size() + 1];
        starts[0] = baseAddress;
        for (int slot = 0; slot < widths.size(); slot++) {
            starts[slot + 1] = starts[slot] + Frame.align(widths.get(slot) * jobs);
        }
        long[] addresses = new long[slotOf.length];
        Arrays.setAll(addresses, buffer -> slotOf[buffer] == NO_SLOT ? 0 : starts[slotOf[buffer]]);
        return addresses;
    }

    /** Takes the free slot whose width is nearest. One that is far wider is left for a buffer that needs it. */
    private void place(Buffer buffer, NavigableMap<Long, Deque<Integer>> free) {
        long size = buffer.sizeBytes();
        Long narrower = free.floorKey(size);
        Long wider = free.higherKey(size);
        Long width = wider != null && wider / MAX_SLACK <= size && (narrower == null || wider - size < size - narrower)
                ? wider
                : narrower;
        if (width == null) {
            slotOf[buffer.index()] = widths.size();
            widths.add(size);
            return;
        }
        int slot = requireNonNull(free.get(width)).remove();
        free.computeIfPresent(width, (_, slots) -> slots.isEmpty() ? null : slots);
        slotOf[buffer.index()] = slot;
        widths.set(slot, Math.max(width, size));
    }
}
