package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;
import io.warpline.ops.View;
import io.warpline.ops.Walk;

/** Multiplies with cuBLAS, in one call for each run of evenly spaced matrices. */
final class GemmStep implements Step {
    private final Primitive.Gemm gemm;
    private final Walk walk;

    GemmStep(Primitive.Gemm gemm) {
        this.gemm = gemm;
        this.walk = gemm.walk();
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        long length = walk.length(walk.runAxis(frame.jobs()), frame.jobs());
        for (long run = 0; run < walk.runCount(frame.jobs()); run++) {
            long start = walk.runStart(run, frame.jobs());
            for (long done = 0; done < length; done += Cublas.MAX_BATCH) {
                launch.stream
                        .libraries
                        .cublas()
                        .multiply(
                                launch.stream.cublas,
                                gemm,
                                operand(frame, 0, gemm.a(), start, done),
                                operand(frame, 1, gemm.b(), start, done),
                                operand(frame, 2, gemm.product(), start, done),
                                (int) Math.min(Cublas.MAX_BATCH, length - done));
            }
        }
    }

    private Cublas.Run operand(Frame frame, int operand, View view, long start, long skipped) {
        long spacing = walk.stride(operand, walk.runAxis(frame.jobs()));
        return new Cublas.Run(frame.address(view.value(), walk.offset(operand, start) + skipped * spacing), spacing);
    }
}
