package io.warpline.cpu.select;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;

/** {@link Primitive.BinSums}. Its items are the parts. */
public final class BinSums {
    private static final double NANOS_PER_ELEMENT = 2;

    private BinSums() {}

    public static Loop over(Primitive.BinSums primitive, Frame frame, Cores cores) {
        MemorySegment keys = Segments.of(frame, primitive.keys());
        MemorySegment weights = Segments.of(frame, primitive.weights());
        MemorySegment all = Segments.of(frame, primitive.sums());
        long length = primitive.keys().elementCount();
        long span = primitive.span();
        int bins = primitive.bins();
        return cores.loop(
                frame.jobs() * primitive.parts(),
                NANOS_PER_ELEMENT * (double) span,
                () -> Loop.Body.ofEach(task -> {
                    MemorySegment sums = all.asSlice(task * bins * Double.BYTES, (long) bins * Double.BYTES)
                            .fill((byte) 0);
                    long start = task / primitive.parts() * length;
                    long first = start + task % primitive.parts() * span;
                    for (long index = first; index < Math.min(first + span, start + length); index++) {
                        int key = keys.getAtIndex(JAVA_CHAR, index);
                        if (key < bins) {
                            double weight =
                                    Elements.real(weights, primitive.weights().dtype(), index);
                            sums.setAtIndex(JAVA_DOUBLE, key, sums.getAtIndex(JAVA_DOUBLE, key) + weight);
                        }
                    }
                }));
    }
}
