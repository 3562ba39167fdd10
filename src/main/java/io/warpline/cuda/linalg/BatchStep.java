package io.warpline.cuda.linalg;

import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Primitive;
import io.warpline.work.Batch;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;

/** Cuts a step that factorises or solves between its matrices, by showing it a window of the frame. */
public record BatchStep(Primitive primitive, Batch batch, Step step) implements Step {

    /** Fills the card when a block takes each, and keeps every window aligned. */
    private static final int MATRICES_AT_ONCE = 512;

    /** The same for a chain of kernels that each spread over the card. It keeps a slice of large matrices short. */
    private static final long ELEMENTS_AT_ONCE = 1 << 25;

    /** A lone block takes as long as this many do together. */
    private static final int MATRICES_PER_WAVE = 256;

    @Override
    public void enqueue(LaunchContext launch) {
        step.enqueue(launch);
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        long first = slice.from(groups()) * groupSize();
        long end = Math.min(batch.count(), slice.to(groups()) * groupSize());
        launch.within(launch.frame().window(batch, first, end - first), step::enqueue);
    }

    @Override
    public StepWork work(double nanos) {
        if (step.spreadsEachMatrix() || step.calls() > 1) {
            return new StepWork(nanos, groups(), step.calls() * CostModel.KERNEL_NANOS);
        }
        return step.matricesPerCall() == 0
                ? new StepWork(
                        nanos, groups(), CostModel.KERNEL_NANOS + nanos / (double) batch.count() * MATRICES_PER_WAVE)
                : new StepWork(
                        nanos + (double) groups() * batch.order() * nanosPerColumn(), groups(), CostModel.KERNEL_NANOS);
    }

    @Override
    public long workspaceBytes(int jobs) {
        return step.workspaceBytes(jobs);
    }

    @Override
    public int calls() {
        return step.calls();
    }

    @Override
    public boolean isSlow() {
        return step.isSlow();
    }

    @Override
    public boolean isReplayable() {
        return step.isReplayable();
    }

    @Override
    public boolean callsLibrary() {
        return step.callsLibrary();
    }

    /** A library's call on a large matrix is a chain of small kernels, as long as the matrix is wide. */
    private double nanosPerColumn() {
        return switch (primitive) {
            case Primitive.Eig _ -> 200_000;
            case Primitive.Svd _ -> 60_000;
            case Primitive.Eigh _ -> 12_000;
            case Primitive.Qr _ -> 6000;
            case Primitive.LuFactor _ -> 2500;
            default -> 500;
        };
    }

    private long groupSize() {
        if (step.calls() > 1) {
            return Math.clamp(ELEMENTS_AT_ONCE / batch.order() / batch.order(), 1, MATRICES_AT_ONCE);
        }
        return step.matricesPerCall() == 0 ? MATRICES_AT_ONCE : step.matricesPerCall();
    }

    private long groups() {
        return Math.ceilDiv(batch.count(), groupSize());
    }
}
