package io.warpline.device;

import io.warpline.plan.Plan;
import io.warpline.work.Piece;
import io.warpline.work.StepWork;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** A plan that one device has prepared to run. */
public interface Program {
    /** How far a job wants its program prepared. */
    enum Readiness {
        /** It can run, perhaps on slower kernels that give the same answers while its own are compiled. */
        RUNNABLE,
        /** It runs on its own kernels. */
        COMPILED
    }

    /**
     * One job's wish to have its program prepared.
     *
     * @param tenant in whose turns the work is done
     * @param isWithdrawn whether the job has ended meanwhile, so that nobody waits for the rest
     */
    record Demand(String tenant, Readiness readiness, BooleanSupplier isWithdrawn) {}

    /** One job that runs piece by piece. Any large lane of the device may run the next, but only one at a time. */
    interface Run {
        /** Runs the next piece, with the guarantees and the failures of {@link Lane#run}. */
        Lane.Timings advance(Lane lane, Piece piece);

        /** Whether the job is still in the loop whose test the latest piece ended with. */
        default boolean goesOn() {
            return false;
        }
    }

    Plan plan();

    Layout layout();

    /** One for each of the plan's instructions. */
    List<StepWork> work();

    /**
     * Starts to compile the kernels, and whatever else is slow to prepare. A lane must not be given the program
     * before one call's result has succeeded.
     */
    CompletableFuture<?> prepare(Demand demand);

    /** Does no work yet. {@code block} has one job's {@link #footprintBytes}, and keeps its buffers from piece to piece. */
    Run begin(Block block, long[] external, Lane.Buffers job);

    /** Scratch memory that a launch of {@code jobs} is expected to need, beside the plan's buffers. */
    long workspaceBytes(int jobs);

    /** Whether a launch takes long however little memory it needs. */
    default boolean isSlow() {
        return false;
    }

    /** Whether it is quicker in one launch with other programs than in a launch of its own. */
    default boolean canMix() {
        return false;
    }

    /** Whether the last bits of a job's outputs may depend on how many jobs share its launch. */
    default boolean variesWithLaunchSize() {
        return false;
    }

    /** The device memory of a launch. It is at most {@code jobs} times that of one job. */
    default long footprintBytes(int jobs) {
        return layout().sizeBytes(jobs) + Frame.align(workspaceBytes(jobs));
    }
}
