package io.warpline.cuda.steps;

import io.warpline.cuda.compile.KernelChoice;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.KernelSet;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.Cufft;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.List;

/** How one primitive runs on a GPU. A step is immutable, and lanes share it. */
public interface Step {
    /** Where a step asks, while it is made, for the kernels that it will call. */
    interface KernelSource {
        /** It is loaded before the step runs. */
        Kernel get(KernelName name);

        /** The step may run with only one of the two loaded. */
        default KernelChoice getEither(KernelName own, KernelName standIn) {
            return new KernelChoice(get(own), get(standIn));
        }

        /** Adds them to a program's. */
        static KernelSource of(KernelSet kernels) {
            return new KernelSource() {
                @Override
                public Kernel get(KernelName name) {
                    return kernels.add(name);
                }

                @Override
                public KernelChoice getEither(KernelName own, KernelName standIn) {
                    return kernels.add(own, standIn);
                }
            };
        }
    }

    /** Puts the work on the launch's stream. Only some of cuSOLVER's routines wait for it. */
    void enqueue(LaunchContext launch);

    /** The same for one slice of one job's work. Slices come in their order, each in any launch on the job's frame. */
    default void enqueue(LaunchContext launch, Slice slice) {
        enqueue(launch);
    }

    /** How it can be cut, given the time that its arithmetic and its memory traffic take. */
    default StepWork work(double nanos) {
        return new StepWork(nanos, 1, CostModel.KERNEL_NANOS);
    }

    /** How many matrices it gives a library at a time, in a loop of calls that each spread over the card. Without such a loop, 0. */
    default int matricesPerCall() {
        return 0;
    }

    /** About how many kernels of ours it calls. Each takes time to start, and memory in a CUDA graph. */
    default int calls() {
        return 1;
    }

    /** Whether its kernels give even a lone matrix the whole card, and not one block. */
    default boolean spreadsEachMatrix() {
        return false;
    }

    /** What it expects to ask of {@link LaunchContext#workspace}. */
    default long workspaceBytes(int jobs) {
        return 0;
    }

    /** Whether it takes milliseconds even on little data. */
    default boolean isSlow() {
        return false;
    }

    /**
     * Whether it only queues work, on memory that its frame fixes, so that a CUDA graph can hold it. cuFFT's plans come and go,
     * and the libraries' factorisations may work on the host too.
     */
    default boolean isReplayable() {
        return true;
    }

    /** Whether a library does the work, which may choose its algorithm by the size of the launch. */
    default boolean callsLibrary() {
        return !isReplayable();
    }

    /** Whether it enqueues nothing but kernels that, once compiled, can be {@linkplain KernelCall#chain chained}. */
    default boolean isChainable() {
        return false;
    }

    /** The cuFFT plans that are worth making before one job runs. */
    default List<Cufft.Batch> transforms() {
        return List.of();
    }
}
