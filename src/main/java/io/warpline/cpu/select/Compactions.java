package io.warpline.cpu.select;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * {@link Primitive.Compact}. Its items are parts of lines. It counts each part's true elements, turns the counts into the place where each
 * part's positions start, and writes them there.
 */
public final class Compactions {
    private static final int SPAN = 1 << 14;
    private static final double NANOS_PER_ELEMENT = 1;

    private final Primitive.Compact compact;
    private final long parts;
    private final MemorySegment mask;
    private final MemorySegment positions;
    private final MemorySegment counts;
    private final MemorySegment starts;

    private Compactions(Primitive.Compact compact, Frame frame) {
        this.compact = compact;
        this.parts = partsOf(compact);
        this.mask = Segments.of(frame, compact.mask());
        this.positions = Segments.of(frame, compact.positions());
        this.counts = Segments.of(frame, compact.counts());
        this.starts = Segments.workspace(frame, workspaceBytes(compact, frame.jobs()));
    }

    public static long workspaceBytes(Primitive.Compact compact, int jobs) {
        return compact.lines() * jobs * partsOf(compact) * Long.BYTES;
    }

    public static Loop over(Primitive.Compact compact, Frame frame, Cores cores) {
        Compactions work = new Compactions(compact, frame);
        long lines = compact.lines() * frame.jobs();
        double nanos = NANOS_PER_ELEMENT * (double) Math.min(SPAN, compact.length());
        return Loop.inTurn(List.of(
                cores.loop(lines * work.parts, nanos, () -> Loop.Body.ofEach(work::count)),
                cores.loop(lines, (double) work.parts, () -> Loop.Body.ofEach(work::findStarts)),
                cores.loop(lines * work.parts, nanos, () -> Loop.Body.ofEach(work::fill))));
    }

    private static long partsOf(Primitive.Compact compact) {
        return Math.ceilDiv(compact.length(), SPAN);
    }

    private void count(long task) {
        long first = task / parts * compact.length() + task % parts * SPAN;
        int count = 0;
        for (int index = 0, size = Math.clamp(compact.length() - task % parts * SPAN, 0, SPAN); index < size; index++) {
            count += bitAt(first + index);
        }
        starts.setAtIndex(JAVA_LONG, task, count);
    }

    private void findStarts(long line) {
        long total = 0;
        for (long task = line * parts; task < (line + 1) * parts; task++) {
            long count = starts.getAtIndex(JAVA_LONG, task);
            starts.setAtIndex(JAVA_LONG, task, total);
            total += count;
        }
        counts.setAtIndex(JAVA_LONG, line, total);
    }

    private void fill(long task) {
        long line = task / parts;
        long first = task % parts * SPAN;
        long total = counts.getAtIndex(JAVA_LONG, line);
        long origin = line * compact.size();
        long end = Math.min(compact.size(), (task + 1) % parts == 0 ? total : starts.getAtIndex(JAVA_LONG, task + 1));
        // Each position is written, and stays if its element is true. That spares a branch that is hard to predict.
        for (long place = starts.getAtIndex(JAVA_LONG, task), position = first; place < end; position++) {
            positions.setAtIndex(JAVA_LONG, origin + place, position);
            place += bitAt(line * compact.length() + position);
        }
    }

    private int bitAt(long element) {
        return -Byte.toUnsignedInt(mask.get(JAVA_BYTE, element)) >>> (Integer.SIZE - 1);
    }
}
