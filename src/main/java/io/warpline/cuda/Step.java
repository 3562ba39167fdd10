package io.warpline.cuda;

import io.warpline.ops.Primitive;
import jcuda.driver.CUfunction;

/** How one primitive runs on a GPU. A step is immutable, and lanes share it. */
interface Step {
    /** A kernel that is loaded by the time a step is enqueued. */
    interface Kernel {
        CUfunction function();
    }

    /** Where a step asks, while it is made, for the kernels that it will launch. */
    interface KernelSource {
        Kernel get(KernelName name);
    }

    static Step of(Primitive primitive, KernelSource kernels) {
        return switch (primitive) {
            case Primitive.Zero zero -> launch -> launch.zero(zero.target());
            case Primitive.Copy copy -> new CopyStep(copy, kernels);
            case Primitive.Reduce reduce -> new ReduceStep(reduce, kernels);
            case Primitive.Gemm gemm -> new GemmStep(gemm);
            case Primitive.Fft fft -> new FftStep(fft);
            case Primitive.LuFactor factor -> new LuFactorStep(factor, kernels);
            case Primitive.LuSolve solve -> new LuSolveStep(solve, kernels);
            case Primitive.DirectSolve solve -> new DirectSolveStep(solve, kernels);
        };
    }

    /** Puts the work on the launch's stream, without waiting for it. */
    void enqueue(Launch launch);

    /** What it expects to ask of {@link Launch#workspace}. */
    default long workspaceBytes(int jobs) {
        return 0;
    }
}
