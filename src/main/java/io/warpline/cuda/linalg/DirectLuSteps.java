package io.warpline.cuda.linalg;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;

/** Solves and determinants by {@code blocked_lu.cu}. */
final class DirectLuSteps {
    private static final String FILE = "linalg/blocked_lu.cu";

    private DirectLuSteps() {}

    static Step solve(Primitive.Direct solve, Step.KernelSource kernels) {
        View sides = solve.inputs().getLast();
        long[] batch = KernelCall.encode(LoopNest.overJobs(solve.a().batch(), sides.batch()));
        return Panels.step(solve, sides.length(-1), FILE, "blocked_solve", kernels, (launch, scratch) -> {
            Frame frame = launch.frame();
            return launch.kernelWith(
                            frame.address(solve.a().buffer()),
                            frame.address(sides.buffer()),
                            DirectSteps.output(frame, solve, 0),
                            frame.address(solve.statuses()))
                    .and(scratch, frame.skipped(), solve.rows(), sides.length(-1))
                    .struct(batch);
        });
    }

    static Step determinant(Primitive.Direct direct, Step.KernelSource kernels) {
        return Panels.step(direct, 0, FILE, "blocked_determinant", kernels, (launch, scratch) -> {
            Frame frame = launch.frame();
            return launch.kernelWith(frame.address(direct.a().buffer()))
                    .struct(DirectSteps.output(frame, direct, 0), DirectSteps.output(frame, direct, 1))
                    .and(scratch, direct.rows());
        });
    }
}
