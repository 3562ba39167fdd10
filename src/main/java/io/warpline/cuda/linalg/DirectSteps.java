package io.warpline.cuda.linalg;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.fusion.Members;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.expand.Decompositions;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Node;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** The operations that one kernel of ours does whole, and the matrices that those kernels take. */
public final class DirectSteps {
    private DirectSteps() {}

    /** {@code sharedBytes} is the most shared memory that a block may have. */
    public static Decompositions.Offer offer(int sharedBytes) {
        return new Offer(sharedBytes);
    }

    private record Offer(int sharedBytes) implements Decompositions.Offer {
        @Override
        public boolean includes(Primitive.Direct.Task task, DType dtype, long rows, long columns) {
            return Members.isAlwaysFused(task, dtype, rows, columns)
                    || switch (task) {
                        case SOLVE -> rows <= Panels.MAX_ORDER && columns <= Panels.MAX_SIDES;
                        case DETERMINANT -> rows <= Panels.MAX_ORDER;
                        case CHOLESKY -> rows <= Panels.MAX_CHOLESKY_ORDER;
                        case EIGH_LOWER, EIGH_UPPER -> EighSteps.takes(dtype, rows, sharedBytes);
                        case QR, SVD -> false;
                    };
        }

        @Override
        public boolean takes(Node node, Decomposition op) {
            boolean areFewAndLarge = node.input(0).length(-1) > Panels.MAX_ORDER
                    && node.input(0).batchShape().elementCount() < CholeskySteps.MIN_BATCH;
            return !areFewAndLarge && Decompositions.Offer.super.takes(node, op);
        }
    }

    public static Step of(Primitive.Direct direct, Step.KernelSource kernels) {
        return switch (direct.task()) {
            case SOLVE -> DirectLuSteps.solve(direct, kernels);
            case DETERMINANT -> DirectLuSteps.determinant(direct, kernels);
            case CHOLESKY -> CholeskySteps.direct(direct, kernels);
            case EIGH_LOWER, EIGH_UPPER -> EighSteps.direct(direct, kernels);
            case QR, SVD -> throw new IllegalStateException("Only fused kernels take " + direct.task());
        };
    }

    /** How many items a launch has. */
    static long count(Frame frame, Primitive.Direct direct) {
        return frame.elementCount(direct.statuses());
    }

    /** The address of an output, or 0 if it is not wanted. */
    static long output(Frame frame, Primitive.Direct direct, int index) {
        Buffer buffer = direct.outputs().get(index).buffer();
        return buffer.elementCount() == 0 ? 0 : frame.address(buffer);
    }

    /** Starts a call with the lone input, the outputs, the statuses and then {@code others}. */
    static KernelCall call(LaunchContext launch, Primitive.Direct direct, long... others) {
        Frame frame = launch.frame();
        KernelCall call = launch.kernelWith(frame.address(direct.a().buffer()));
        for (int index = 0; index < direct.outputs().size(); index++) {
            call.and(output(frame, direct, index));
        }
        return call.and(frame.address(direct.statuses())).and(others);
    }
}
