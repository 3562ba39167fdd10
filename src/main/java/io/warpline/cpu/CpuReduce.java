package io.warpline.cpu;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;
import io.warpline.ops.Walk;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** Sums integers with wrap-around, and floating-point numbers pairwise in double precision. */
final class CpuReduce implements Consumer<Frame> {
    private static final int MAX_SEQUENTIAL_ELEMENTS = 32;

    private final Primitive.Reduce reduce;
    private final Walk kept;
    private final Walk reduced;

    CpuReduce(Primitive.Reduce reduce) {
        this.reduce = reduce;
        this.kept = Walk.overJobs(reduce.kept());
        this.reduced = Walk.over(reduce.reduced());
    }

    @Override
    public void accept(Frame frame) {
        MemorySegment source = CpuDevice.segment(frame, reduce.source());
        MemorySegment target = CpuDevice.segment(frame, reduce.target());
        DType dtype = reduce.target().dtype();
        long length = reduced.count(1);
        for (long output = 0; output < frame.elementCount(reduce.target()); output++) {
            long first = kept.offset(0, output);
            if (dtype.isInexact()) {
                double imaginary = dtype.isComplex() ? pairwise(source, first, 0, length, true) : 0;
                Elements.put(target, dtype, output, pairwise(source, first, 0, length, false), imaginary);
            } else {
                long total = 0;
                for (long index = 0; index < length; index++) {
                    total += Elements.integer(source, reduce.source().dtype(), first + reduced.offset(0, index));
                }
                Elements.putInteger(target, dtype, output, total);
            }
        }
    }

    private double pairwise(MemorySegment source, long first, long start, long end, boolean imaginary) {
        if (end - start > MAX_SEQUENTIAL_ELEMENTS) {
            long middle = (start + end) / 2;
            return pairwise(source, first, start, middle, imaginary) + pairwise(source, first, middle, end, imaginary);
        }
        DType dtype = reduce.source().dtype();
        double total = 0;
        for (long index = start; index < end; index++) {
            long element = first + reduced.offset(0, index);
            total += imaginary ? Elements.imaginary(source, dtype, element) : Elements.real(source, dtype, element);
        }
        return total;
    }
}
