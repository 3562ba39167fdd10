package io.warpline.cuda;

import io.warpline.plan.Matrices;
import java.util.List;
import java.util.stream.LongStream;

/** The arrays of addresses that NVIDIA's batched routines take, and the cutting of a batch into calls. */
final class AddressLists {
    /** The part of a batch that one call takes. */
    record Chunk(long first, int count) {
        long of(long addresses) {
            return addresses + first * Long.BYTES;
        }
    }

    private final Step.Kernel fill;

    AddressLists(Step.KernelSource kernels) {
        this.fill = kernels.get(KernelName.of("addresses.cu", "fill_addresses"));
    }

    /** For the list of one job's matrices. */
    static long sizeBytes(Matrices matrices) {
        return matrices.count() * Long.BYTES;
    }

    static List<Chunk> chunks(long count, int most) {
        return LongStream.iterate(0, first -> first < count, first -> first + most)
                .mapToObj(first -> new Chunk(first, (int) Math.min(most, count - first)))
                .toList();
    }

    /** Writes at {@code addresses} where each matrix of the launch starts. Returns the address after the list. */
    long write(Launch launch, long addresses, Matrices matrices) {
        long count = launch.frame.count(matrices);
        launch.kernelWith(
                        addresses,
                        count,
                        launch.frame.address(matrices.value()),
                        matrices.elementsEach() * matrices.dtype().sizeBytes())
                .launchOver(fill, count);
        return addresses + count * Long.BYTES;
    }
}
