package io.warpline.cuda;

import io.warpline.ops.Matrices;

/** The threads that share one matrix in a kernel of ours; see {@code team.cuh}. */
record Team(int squadSize, int squads) {
    private static final int MAX_THREADS = 256;

    /** Teams within a warp share a block of this many threads. */
    private static final int SHARED_BLOCK_THREADS = 128;

    private static final int MIN_ROWS_PER_THREAD = 2;
    private static final int MAX_QUICK_ELEMENTS = 1024;

    /** For columns of {@code rows} elements, of which {@code tasks} can be worked on at once. */
    static Team of(long rows, long tasks) {
        int squadSize =
                (int) Math.min(KernelCall.WARP, KernelCall.ceilPowerOfTwo(Math.ceilDiv(rows, MIN_ROWS_PER_THREAD)));
        return new Team(squadSize, (int) Math.min(MAX_THREADS / squadSize, KernelCall.ceilPowerOfTwo(tasks)));
    }

    /** Whether one team takes milliseconds to factorise such a matrix. */
    static boolean isSlowOn(Matrices matrices) {
        return matrices.elementsEach() > MAX_QUICK_ELEMENTS;
    }

    /** Adds the team's shape as the last parameter, and launches a team for each of {@code count} matrices. */
    void launch(KernelCall call, Step.Kernel kernel, long count) {
        int threads = squadSize * squads;
        call.struct(squadSize, squads)
                .launch(kernel, count * threads, threads > KernelCall.WARP ? threads : SHARED_BLOCK_THREADS);
    }
}
