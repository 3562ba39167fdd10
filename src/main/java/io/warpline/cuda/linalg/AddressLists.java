package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.library.BatchChunk;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Matrices;
import java.util.List;
import java.util.stream.LongStream;

/** The arrays of addresses that NVIDIA's batched routines take, and the cutting of a batch into calls. */
final class AddressLists {
    private final Kernel fill;

    AddressLists(Step.KernelSource kernels) {
        this.fill = kernels.get(KernelName.of("linalg/addresses.cu", "fill_addresses"));
    }

    /** For the list of one job's matrices. */
    static long sizeBytes(Matrices matrices) {
        return matrices.count() * Long.BYTES;
    }

    static List<BatchChunk> chunks(long count, int most) {
        return LongStream.iterate(0, first -> first < count, first -> first + most)
                .mapToObj(first -> new BatchChunk(first, (int) Math.min(most, count - first)))
                .toList();
    }

    /** Writes at {@code addresses} where each matrix of the launch starts. Returns the address after the list. */
    long write(LaunchContext launch, long addresses, Matrices matrices) {
        long count = launch.frame().count(matrices);
        launch.kernelWith(
                        addresses,
                        count,
                        launch.frame().address(matrices.buffer()),
                        matrices.elementsEach() * matrices.dtype().sizeBytes())
                .enqueueOver(fill, count);
        return addresses + count * Long.BYTES;
    }
}
