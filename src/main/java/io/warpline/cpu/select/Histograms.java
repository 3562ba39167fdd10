package io.warpline.cpu.select;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;

/** {@link Primitive.Histogram}, by a binary search for each element. */
public final class Histograms {
    private Histograms() {}

    public static Loop over(Primitive.Histogram histogram, Frame frame) {
        MemorySegment source = Segments.of(frame, histogram.source());
        MemorySegment edges = Segments.of(frame, histogram.edges());
        MemorySegment counts = Segments.of(frame, histogram.counts());
        DType edgeDtype = histogram.edges().dtype();
        long bins = histogram.counts().elementCount();
        return new Loop(frame.elementCount(histogram.source()), (from, to) -> {
            for (long index = from; index < to; index++) {
                long job = index / histogram.source().elementCount();
                double value = Elements.real(source, histogram.source().dtype(), index);
                long low = job * (bins + 1);
                long high = low + bins;
                if (value >= Elements.real(edges, edgeDtype, low) && value <= Elements.real(edges, edgeDtype, high)) {
                    while (high - low > 1) {
                        long middle = (low + high) / 2;
                        if (value >= Elements.real(edges, edgeDtype, middle)) {
                            low = middle;
                        } else {
                            high = middle;
                        }
                    }
                    counts.setAtIndex(JAVA_LONG, low - job, counts.getAtIndex(JAVA_LONG, low - job) + 1);
                }
            }
        });
    }
}
