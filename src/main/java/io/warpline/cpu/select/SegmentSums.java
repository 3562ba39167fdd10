package io.warpline.cpu.select;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import org.apache.commons.numbers.core.Sum;
import org.jspecify.annotations.Nullable;

/**
 * Sums the segments of one line after another. Each move either passes an element or ends a segment, so every line takes the same
 * number of moves, and offsets that will fail the job cost no more than good ones.
 */
public final class SegmentSums implements Loop.Body {

    private final Primitive.SegmentSum sum;
    private final MemorySegment source;
    private final MemorySegment offsets;
    private final @Nullable MemorySegment order;
    private final @Nullable MemorySegment base;
    private final MemorySegment target;
    private final long length;
    private final long inner;

    private long line;
    private long index;
    private long segment;

    private Sum real = Sum.create();
    private Sum imaginary = Sum.create();
    private long whole;
    private boolean isEmpty = true;

    private SegmentSums(Primitive.SegmentSum sum, Frame frame) {
        this.sum = sum;
        this.source = Segments.of(frame, sum.source().buffer());
        this.offsets = Segments.of(frame, sum.offsets());
        this.order = sum.order().equals(Buffer.NONE) ? null : Segments.of(frame, sum.order());
        this.base = sum.base().equals(Buffer.NONE) ? null : Segments.of(frame, sum.base());
        this.target = Segments.of(frame, sum.target());
        this.length = sum.source().length(1);
        this.inner = sum.source().length(2);
    }

    public static Loop over(Primitive.SegmentSum sum, Frame frame) {
        SegmentSums sums = new SegmentSums(sum, frame);
        return new Loop(frame.elementCount(sum.target()) / sum.segments() * sums.movesPerLine(), sums);
    }

    private long movesPerLine() {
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
        long job = outer / sum.source().length(0);
        long firstOffset = job * sum.offsets().elementCount();
        long start = offsets.getAtIndex(JAVA_LONG, firstOffset);
        for (long move = 0; move < moves; move++) {
            if (segment == sum.segments()) {
                index++;
            } else if (index < Math.min(length, offsets.getAtIndex(JAVA_LONG, firstOffset + segment + 1))) {
                if (index >= start) {
                    long place = order == null ? index : order.getAtIndex(JAVA_LONG, job * length + index);
                    add(source, sum.source().dtype(), (outer * length + place) * inner + column);
                    isEmpty = false;
                }
                index++;
            } else {
                store((outer * sum.segments() + segment++) * inner + column);
            }
        }
    }

    private void add(MemorySegment elements, DType dtype, long element) {
        if (dtype.isInexact()) {
            real.add(Elements.real(elements, dtype, element));
            imaginary.add(Elements.imaginary(elements, dtype, element));
        } else {
            whole += Elements.integer(elements, dtype, element);
        }
    }

    private void store(long element) {
        DType dtype = sum.target().dtype();
        if (base != null && isEmpty) {
            // Adding zero would lose the sign of another.
            MemorySegment.copy(
                    base, element * dtype.sizeBytes(), target, element * dtype.sizeBytes(), dtype.sizeBytes());
            return;
        }
        if (base != null) {
            add(base, dtype, element);
        }
        if (dtype.isInexact()) {
            Elements.put(target, dtype, element, real.getAsDouble(), imaginary.getAsDouble());
            real = Sum.create();
            imaginary = Sum.create();
        } else {
            Elements.putInteger(target, dtype, element, whole);
            whole = 0;
        }
        isEmpty = true;
    }
}
