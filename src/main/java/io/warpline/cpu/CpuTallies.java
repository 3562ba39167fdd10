package io.warpline.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.Frame;
import io.warpline.ops.Axis;
import io.warpline.ops.Primitive;
import io.warpline.ops.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;

/** Running sums, ragged sums and counts. */
final class CpuTallies {
    private CpuTallies() {}

    static void scan(Primitive.Scan scan, Frame frame) {
        DType total = scan.reducer().totalDtype(scan.source().dtype());
        Source source = new Source(frame, scan.source().value(), total);
        MemorySegment target = CpuDevice.segment(frame, scan.target().value());
        Fold fold = Fold.of(scan.reducer(), total);
        Axis from = scan.source().axis(-1);
        Axis to = scan.target().axis(-1);
        Cursor line = new Cursor(scan.lines(), frame.jobs());
        do {
            fold.reset();
            for (long index = 0; index < from.length(); index++) {
                fold.add(source.at(line.offset(0) + index * from.stride()), 0);
                fold.store(target, scan.target().dtype(), line.offset(1) + index * to.stride());
            }
        } while (!line.advance());
    }

    static void segmentSum(Primitive.SegmentSum sum, Frame frame) {
        DType total = Reducer.SUM.totalDtype(sum.source().dtype());
        Source source = new Source(frame, sum.source().value(), total);
        MemorySegment offsets = CpuDevice.segment(frame, sum.offsets());
        MemorySegment target = CpuDevice.segment(frame, sum.target());
        Fold fold = Fold.of(Reducer.SUM, total);
        long length = sum.source().length(1);
        long inner = sum.source().length(2);
        for (long line = 0; line < frame.elementCount(sum.target()) / sum.segments(); line++) {
            long outer = line / inner;
            long firstOffset = outer / sum.source().length(0) * sum.offsets().elementCount();
            // It never goes back, so offsets that will fail the job cost no more than good ones.
            long index = Math.clamp(offsets.getAtIndex(JAVA_LONG, firstOffset), 0, length);
            for (long segment = 0; segment < sum.segments(); segment++) {
                fold.reset();
                for (long end = Math.min(offsets.getAtIndex(JAVA_LONG, firstOffset + segment + 1), length);
                        index < end;
                        index++) {
                    fold.add(source.at((outer * length + index) * inner + line % inner), 0);
                }
                fold.store(target, sum.target().dtype(), (outer * sum.segments() + segment) * inner + line % inner);
            }
        }
    }

    static void histogram(Primitive.Histogram histogram, Frame frame) {
        MemorySegment source = CpuDevice.segment(frame, histogram.source());
        MemorySegment edges = CpuDevice.segment(frame, histogram.edges());
        MemorySegment counts = CpuDevice.segment(frame, histogram.counts());
        DType edgeDtype = histogram.edges().dtype();
        long bins = histogram.counts().elementCount();
        for (long index = 0; index < frame.elementCount(histogram.source()); index++) {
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
    }
}
