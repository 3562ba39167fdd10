package io.warpline.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.Frame;
import io.warpline.plan.Axis;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;

/** The primitives that put elements in order. */
final class CpuRanks {
    private record Entry(long key, long position) {}

    private static final Comparator<Entry> WORST_FIRST =
            Comparator.comparingLong(Entry::key).thenComparingLong(entry -> -entry.position());

    private CpuRanks() {}

    static Loop topK(Primitive.TopK topK, Frame frame) {
        Source source = new Source(frame, topK.source().value(), topK.source().dtype());
        MemorySegment positions = CpuDevice.segment(frame, topK.positions());
        Axis along = topK.source().axis(-1);
        Cursor line = new Cursor(topK.lines(), frame.jobs());
        PriorityQueue<Entry> best = new PriorityQueue<>(WORST_FIRST);
        return new Loop(frame.elementCount(topK.positions()) / topK.k() * along.length(), (from, to) -> {
            long position = from % along.length();
            for (long element = from; element < to; element++) {
                long key = source.at(line.offset(0) + position * along.stride()).keyAt(0) ^ (topK.largest() ? 0 : -1);
                if (best.size() < topK.k()) {
                    best.add(new Entry(key, position));
                } else if (key > best.element().key()) {
                    best.remove();
                    best.add(new Entry(key, position));
                }
                if (++position == along.length()) {
                    long first = element / along.length() * topK.k();
                    while (!best.isEmpty()) {
                        positions.setAtIndex(
                                JAVA_LONG,
                                first + best.size() - 1,
                                best.remove().position());
                    }
                    position = 0;
                    line.advance();
                }
            }
        });
    }

    static Loop median(Primitive.Median median, Frame frame) {
        DType dtype = median.images().dtype();
        MemorySegment source = CpuDevice.segment(frame, median.images().value());
        MemorySegment target = CpuDevice.segment(frame, median.target());
        long rows = median.images().length(-2);
        long columns = median.images().length(-1);
        int size = median.size();
        Column window = new Column(dtype, size * size);
        long[] keys = new long[size * size];
        return new Loop(frame.elementCount(median.images().value()), (from, to) -> {
            for (long pixel = from; pixel < to; pixel++) {
                long column = pixel % columns;
                long row = pixel / columns % rows;
                long image = pixel - row * columns - column;
                for (int slot = 0; slot < keys.length; slot++) {
                    window.load(
                            slot,
                            source,
                            image
                                    + reflected(row + slot / size - size / 2, rows) * columns
                                    + reflected(column + slot % size - size / 2, columns));
                    keys[slot] = window.keyAt(slot);
                }
                Arrays.sort(keys);
                int middle = 0;
                while (window.keyAt(middle) != keys[keys.length / 2]) {
                    middle++;
                }
                window.store(middle, target, dtype, pixel);
            }
        });
    }

    private static long reflected(long index, long length) {
        long phase = Math.floorMod(index, 2 * length);
        return phase < length ? phase : 2 * length - 1 - phase;
    }
}
