package io.warpline.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;

/**
 * Sums the segments of one line after another. Each move either passes an element or ends a segment, so every line takes the same
 * number of moves, and offsets that will fail the job cost no more than good ones.
 */
final class SegmentSums implements Loop.Body {

    private final Primitive.SegmentSum sum;
    private final Source source;
    private final MemorySegment offsets;
    private final MemorySegment target;
    private final Fold fold;
    private final long length;
    private final long inner;

    private long line;
    private long index;
    private long segment;

    SegmentSums(Primitive.SegmentSum sum, Frame frame) {
        DType total = Reducer.SUM.totalDtype(sum.source().dtype());
        this.sum = sum;
        this.source = new Source(frame, sum.source().value(), total);
        this.offsets = CpuDevice.segment(frame, sum.offsets());
        this.target = CpuDevice.segment(frame, sum.target());
        this.fold = Fold.of(Reducer.SUM, total);
        this.length = sum.source().length(1);
        this.inner = sum.source().length(2);
    }

    long movesPerLine() {
        return length + sum.segments();
    }

    @Override
    public void run(long from, long to) {
        for (long left = to - from; left > 0; ) {
            long moves = Math.min(left, movesPerLine() - index - segment);
            moveAlongLine(moves);
            left -= moves;
            if (index + segment == movesPerLine()) {
                line++;
                index = 0;
                segment = 0;
            }
        }
    }

    private void moveAlongLine(long moves) {
        long outer = line / inner;
        long column = line % inner;
        long firstOffset = outer / sum.source().length(0) * sum.offsets().elementCount();
        long start = offsets.getAtIndex(JAVA_LONG, firstOffset);
        for (long move = 0; move < moves; move++) {
            if (segment == sum.segments()) {
                index++;
            } else if (index < Math.min(length, offsets.getAtIndex(JAVA_LONG, firstOffset + segment + 1))) {
                if (index >= start) {
                    fold.add(source.at((outer * length + index) * inner + column), 0);
                }
                index++;
            } else {
                fold.store(target, sum.target().dtype(), (outer * sum.segments() + segment++) * inner + column);
                fold.reset();
            }
        }
    }
}
