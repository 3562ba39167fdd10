package io.warpline.cuda.linalg;

import io.warpline.cuda.library.BatchChunk;
import io.warpline.cuda.library.Cublas;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;

/** Cuts a solve for right-hand sides into calls that stay within the libraries' grid limits. */
final class Substitutions {
    /** Below the grid limit that some routines put columns on. */
    private static final int MAX_COLUMNS_PER_CALL = 32_768;

    /** With more columns, one system keeps the card busy. */
    private static final int MAX_BATCHED_COLUMNS = 4096;

    /** One call of a library's routine, for some items and some of their columns. */
    interface Routine {
        /** The two are addresses of one matrix each, or for a batched routine those of lists of addresses. */
        void call(LaunchContext launch, long factors, long sides, int columns, BatchChunk items);
    }

    private Substitutions() {}

    /** {@code model} is the whole job's factors. */
    static Step of(
            Matrices factors,
            Matrices sides,
            Matrices model,
            Routine single,
            Routine batched,
            Step.KernelSource kernels) {
        if (LoopPolicy.beatsBatchedRoutine(model) || sides.columns() > MAX_BATCHED_COLUMNS) {
            return ScratchStep.oneByOne(Integer.BYTES, launch -> oneByOne(launch, factors, sides, single));
        }
        AddressLists lists = new AddressLists(kernels);
        long listBytes = 2 * AddressLists.sizeBytes(factors);
        return ScratchStep.ofLibrary(listBytes, launch -> {
            long factorList = launch.workspace(listBytes * launch.frame().jobs());
            long sideList = lists.write(launch, factorList, factors);
            lists.write(launch, sideList, sides);
            for (BatchChunk items : AddressLists.chunks(launch.frame().count(factors), Cublas.MAX_BATCH)) {
                batched.call(launch, items.of(factorList), items.of(sideList), sides.columns(), items);
            }
        });
    }

    private static void oneByOne(LaunchContext launch, Matrices factors, Matrices sides, Routine single) {
        Frame frame = launch.frame();
        for (long item = 0; item < frame.count(factors); item++) {
            for (BatchChunk columns : AddressLists.chunks(sides.columns(), MAX_COLUMNS_PER_CALL)) {
                single.call(
                        launch,
                        frame.address(factors, item),
                        frame.address(sides.buffer(), item * sides.elementsEach() + columns.first() * sides.rows()),
                        columns.count(),
                        new BatchChunk(item, 1));
            }
        }
    }
}
