package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;
import io.warpline.ops.View;
import io.warpline.ops.Walk;

/** Launches {@code solve.cu}. */
final class DirectSolveStep implements Step {
    /** A system's threads must share a warp. */
    static final int MAX_ORDER = 32;

    private static final int THREADS = 128;

    /** Enough right-hand sides to outweigh factorising the matrix again for them. */
    private static final long MAX_SLICE_COLUMNS = 64;

    private final Primitive.DirectSolve solve;
    private final int threadsPerSystem;
    private final Kernel kernel;
    private final long[] batchWalk;

    DirectSolveStep(Primitive.DirectSolve solve, KernelSource kernels) {
        this.solve = solve;
        this.threadsPerSystem = (int) KernelCall.ceilPowerOfTwo(solve.a().length(-1));
        this.kernel = kernels.get(KernelName.of("solve.cu", "solve", solve.a().dtype(), threadsPerSystem));
        this.batchWalk =
                KernelCall.encode(Walk.overJobs(solve.a().batch(), solve.b().batch()));
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        View a = solve.a();
        View b = solve.b();
        long systems = frame.elementCount(solve.status());
        long columns = b.length(-1);
        long slices = Math.max(1, Math.ceilDiv(columns, MAX_SLICE_COLUMNS));
        launch.kernelWith(
                        frame.address(a.value()),
                        frame.address(b.value()),
                        frame.address(solve.solution()),
                        frame.address(solve.status()),
                        systems,
                        a.length(-1),
                        columns,
                        slices,
                        Math.ceilDiv(columns, slices))
                .struct(a.axis(-2).stride(), a.axis(-1).stride())
                .struct(b.axis(-2).stride(), b.axis(-1).stride())
                .struct(batchWalk)
                .launch(kernel, systems * slices * threadsPerSystem, THREADS);
    }
}
