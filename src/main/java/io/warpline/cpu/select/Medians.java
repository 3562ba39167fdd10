package io.warpline.cpu.select;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** {@link Primitive.Median}, by sorting each window. Its items are pixels. */
public final class Medians implements Loop.Body {
    private static final double NANOS_PER_NEIGHBOUR = 15;

    private final DType dtype;
    private final MemorySegment source;
    private final MemorySegment target;
    private final long rows;
    private final long columns;
    private final int size;
    private final long[] places;
    private final long[] keys;

    private Medians(Primitive.Median primitive, Frame frame) {
        this.dtype = primitive.images().dtype();
        this.source = Segments.of(frame, primitive.images().buffer());
        this.target = Segments.of(frame, primitive.target());
        this.rows = primitive.images().length(-2);
        this.columns = primitive.images().length(-1);
        this.size = primitive.size();
        this.places = new long[size * size];
        this.keys = new long[size * size];
    }

    public static Loop over(Primitive.Median primitive, Frame frame, Cores cores) {
        return cores.loop(
                frame.elementCount(primitive.images().buffer()),
                NANOS_PER_NEIGHBOUR * primitive.size() * primitive.size(),
                () -> new Medians(primitive, frame));
    }

    @Override
    public void run(long from, long to) {
        for (long pixel = from; pixel < to; pixel++) {
            readWindow(pixel);
            Arrays.sort(keys);
            int middle = 0;
            while (Keys.at(source, dtype, places[middle]) != keys[keys.length / 2]) {
                middle++;
            }
            if (dtype.isInexact()) {
                Elements.put(target, dtype, pixel, Elements.real(source, dtype, places[middle]), 0);
            } else {
                Elements.putInteger(target, dtype, pixel, Elements.integer(source, dtype, places[middle]));
            }
        }
    }

    private void readWindow(long pixel) {
        long column = pixel % columns;
        long row = pixel / columns % rows;
        long image = pixel - row * columns - column;
        for (int down = 0, slot = 0; down < size; down++) {
            long start = image + reflected(row + down - size / 2, rows) * columns;
            for (int across = 0; across < size; across++, slot++) {
                places[slot] = start + reflected(column + across - size / 2, columns);
                keys[slot] = Keys.at(source, dtype, places[slot]);
            }
        }
    }

    private static long reflected(long index, long length) {
        if (index >= 0 && index < length) {
            return index;
        }
        long phase = Math.floorMod(index, 2 * length);
        return phase < length ? phase : 2 * length - 1 - phase;
    }
}
