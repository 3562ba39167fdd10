package io.warpline.cuda.driver;

/**
 * The sizes and speeds of a GPU, as its driver gives them.
 *
 * @param cyclesPerNano of a multiprocessor
 * @param bytesPerNano of its memory, in theory
 * @param cacheBytes of the second level
 * @param blockSharedBytes the most shared memory that a block may have
 * @param sharedBytes of a multiprocessor, as are {@code registers} and {@code threads}
 * @param singlesPerDouble how many operations in single precision take as long as one in double
 */
public record Hardware(
        int multiprocessors,
        double cyclesPerNano,
        double bytesPerNano,
        int cacheBytes,
        int blockSharedBytes,
        int sharedBytes,
        int registers,
        int threads,
        int singlesPerDouble) {

    public boolean hasFastDoubles() {
        return singlesPerDouble <= 4;
    }
}
