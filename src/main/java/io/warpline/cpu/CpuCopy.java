package io.warpline.cpu;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;
import io.warpline.ops.Walk;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** A strided, converting copy. */
final class CpuCopy implements Consumer<Frame> {
    private final Primitive.Copy copy;
    private final Walk walk;

    CpuCopy(Primitive.Copy copy) {
        this.copy = copy;
        this.walk = Walk.overJobs(copy.source(), copy.target());
    }

    @Override
    public void accept(Frame frame) {
        MemorySegment source = CpuDevice.segment(frame, copy.source().value());
        MemorySegment target = CpuDevice.segment(frame, copy.target().value());
        int inner = walk.rank() - 1;
        long length = walk.length(inner, frame.jobs());
        for (long start = 0; start < walk.count(frame.jobs()); start += length) {
            long from = walk.offset(0, start);
            long to = walk.offset(1, start);
            for (long step = 0; step < length; step++) {
                move(source, from + step * walk.stride(0, inner), target, to + step * walk.stride(1, inner));
            }
        }
    }

    private void move(MemorySegment source, long from, MemorySegment target, long to) {
        DType sourceDtype = copy.source().dtype();
        DType targetDtype = copy.target().dtype();
        if (sourceDtype.isInexact() || targetDtype.isInexact()) {
            double real = Elements.real(source, sourceDtype, from);
            double imaginary = Elements.imaginary(source, sourceDtype, from);
            Elements.put(target, targetDtype, to, real * copy.scale(), imaginary * copy.scale());
        } else {
            Elements.putInteger(target, targetDtype, to, Elements.integer(source, sourceDtype, from));
        }
    }
}
