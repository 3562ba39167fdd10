package io.warpline.cuda.linalg;

import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.plan.Matrices;

/**
 * The threads that share one matrix in a kernel of ours; see {@code team.cuh}.
 *
 * @param benchBytes of the memory that it works in
 */
record Team(int squadSize, int squads, long benchBytes, boolean inSharedMemory) {
    private static final int MAX_THREADS = 256;

    /** Teams within a warp share a block of up to this many threads. */
    private static final int SHARED_BLOCK_THREADS = 128;

    private static final int MIN_ROWS_PER_THREAD = 2;

    /** In shared memory a thread reads quickly, and what takes the time is adding across the squad. */
    private static final int MIN_SHARED_ROWS_PER_THREAD = 8;

    /** A larger matrix takes so long that quick jobs would wait behind it on a small lane. */
    private static final int MAX_QUICK_ELEMENTS = 1024;

    /** What a kernel needs for a team of a given shape. */
    interface Bench {
        long sizeBytes(int squadSize, int squads, boolean inSharedMemory);
    }

    /** For columns of {@code rows} elements, of which {@code tasks} can be worked on at once. */
    static Team of(long rows, long tasks, Bench bench) {
        Team team = of(rows, tasks, bench, true);
        return team.benchBytes * team.teamsIn(KernelCall.WARP) <= KernelCall.PORTABLE_SHARED_BYTES
                ? team
                : of(rows, tasks, bench, false);
    }

    /** The same for a kernel that works in place. */
    static Team of(long rows, long tasks) {
        return of(rows, tasks, (_, _, _) -> 0, false);
    }

    private static Team of(long rows, long tasks, Bench bench, boolean inSharedMemory) {
        long threads = Math.ceilDiv(rows, inSharedMemory ? MIN_SHARED_ROWS_PER_THREAD : MIN_ROWS_PER_THREAD);
        int squadSize = (int) Math.min(KernelCall.WARP, KernelCall.ceilPowerOfTwo(threads));
        int squads = (int) Math.min(MAX_THREADS / squadSize, KernelCall.ceilPowerOfTwo(tasks));
        long packs = Math.ceilDiv(bench.sizeBytes(squadSize, squads, inSharedMemory), KernelCall.PACK_BYTES);
        return new Team(squadSize, squads, packs * KernelCall.PACK_BYTES, inSharedMemory);
    }

    /** Whether one team takes milliseconds to factorise such a matrix. */
    static boolean isSlowOn(Matrices matrices) {
        return matrices.elementsEach() > MAX_QUICK_ELEMENTS;
    }

    /** What so many teams need of the workspace. */
    long scratchBytes(long count) {
        return inSharedMemory ? 0 : count * benchBytes;
    }

    /** Adds the benches and then the number of squads as the last parameters, and enqueues a team for each of {@code count} matrices. */
    void enqueueOnBenches(LaunchContext launch, KernelCall call, Kernel kernel, long count) {
        enqueue(call.struct(launch.workspace(scratchBytes(count)), benchBytes), kernel, count);
    }

    /** The same for a kernel that works in place. */
    void enqueue(KernelCall call, Kernel kernel, long count) {
        int teams = teamsIn(SHARED_BLOCK_THREADS);
        if (inSharedMemory) {
            teams = (int) Math.min(teams, Long.highestOneBit(KernelCall.PORTABLE_SHARED_BYTES / benchBytes));
        }
        int threads = squadSize * squads;
        call.and(squads)
                .enqueue(kernel, count * threads, teams * threads, inSharedMemory ? (int) (teams * benchBytes) : 0);
    }

    /** A team larger than a warp has its block to itself. */
    private int teamsIn(int threads) {
        return squadSize * squads > KernelCall.WARP ? 1 : threads / (squadSize * squads);
    }
}
