package io.warpline.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.Frame;
import io.warpline.plan.Axis;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;

/** Running sums, ragged sums and counts. */
final class CpuTallies {
    private CpuTallies() {}

    static Loop scan(Primitive.Scan scan, Frame frame) {
        DType total = scan.reducer().totalDtype(scan.source().dtype());
        Source source = new Source(frame, scan.source().value(), total);
        MemorySegment target = CpuDevice.segment(frame, scan.target().value());
        Fold fold = Fold.of(scan.reducer(), total);
        Axis read = scan.source().axis(-1);
        Axis written = scan.target().axis(-1);
        Cursor line = new Cursor(scan.lines(), frame.jobs());
        return new Loop(scan.lines().count(frame.jobs()) * read.length(), (from, to) -> {
            long index = from % read.length();
            for (long element = from; element < to; element++) {
                fold.add(source.at(line.offset(0) + index * read.stride()), 0);
                fold.store(target, scan.target().dtype(), line.offset(1) + index * written.stride());
                if (++index == read.length()) {
                    fold.reset();
                    index = 0;
                    line.advance();
                }
            }
        });
    }

    static Loop segmentSum(Primitive.SegmentSum sum, Frame frame) {
        SegmentSums sums = new SegmentSums(sum, frame);
        return new Loop(frame.elementCount(sum.target()) / sum.segments() * sums.movesPerLine(), sums);
    }

    static Loop histogram(Primitive.Histogram histogram, Frame frame) {
        MemorySegment source = CpuDevice.segment(frame, histogram.source());
        MemorySegment edges = CpuDevice.segment(frame, histogram.edges());
        MemorySegment counts = CpuDevice.segment(frame, histogram.counts());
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
