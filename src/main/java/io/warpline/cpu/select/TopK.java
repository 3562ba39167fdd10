package io.warpline.cpu.select;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Axis;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.PriorityQueue;

/** {@link Primitive.TopK}, with a heap of the best so far. Its items are elements. */
public final class TopK implements Loop.Body {
    private static final double NANOS_PER_ELEMENT = 5;

    private record Entry(long key, long position) {}

    private static final Comparator<Entry> WORST_FIRST =
            Comparator.comparingLong(Entry::key).thenComparingLong(entry -> -entry.position());

    private final Primitive.TopK primitive;
    private final LoopNest lines;
    private final Axis along;
    private final MemorySegment source;
    private final MemorySegment positions;
    private final PriorityQueue<Entry> best = new PriorityQueue<>(WORST_FIRST);

    private TopK(Primitive.TopK primitive, LoopNest lines, Frame frame) {
        this.primitive = primitive;
        this.lines = lines;
        this.along = primitive.source().axis(-1);
        this.source = Segments.of(frame, primitive.source().buffer());
        this.positions = Segments.of(frame, primitive.positions());
    }

    public static Loop over(Primitive.TopK primitive, Frame frame, Cores cores) {
        LoopNest lines = primitive.lines();
        return cores.loopOverLines(
                lines.count(frame.jobs()),
                primitive.source().length(-1),
                NANOS_PER_ELEMENT,
                () -> new TopK(primitive, lines, frame));
    }

    @Override
    public void run(long from, long to) {
        for (long element = from; element < to; ) {
            long line = element / along.length();
            long first = element % along.length();
            long end = Math.min(along.length(), first + to - element);
            offer(lines.offset(0, line), first, end);
            while (end == along.length() && !best.isEmpty()) {
                positions.setAtIndex(
                        JAVA_LONG,
                        line * primitive.k() + best.size() - 1,
                        best.remove().position());
            }
            element += end - first;
        }
    }

    private void offer(long start, long first, long end) {
        for (long position = first; position < end; position++) {
            long key = Keys.at(source, primitive.source().dtype(), start + position * along.stride())
                    ^ (primitive.largest() ? 0 : -1);
            if (best.size() < primitive.k()) {
                best.add(new Entry(key, position));
            } else if (key > best.element().key()) {
                best.remove();
                best.add(new Entry(key, position));
            }
        }
    }
}
