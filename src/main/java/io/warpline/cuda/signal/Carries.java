package io.warpline.cuda.signal;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Calls {@code carry.cu}, which replaces the state that each chunk of a recursion ends in from zero by the one that it truly starts in.
 * The workspace begins with those states. After them come those of the higher levels, the matrices, and each job's top level.
 */
final class Carries {
    private static final String FILE = "signal/carry.cu";
    private static final int THREADS = SharedConstant.CARRY_THREADS.value();
    private static final int FAN = SharedConstant.CARRY_FAN.value();

    private final Primitive.Recursion filter;
    private final long span;
    private final Kernel findPowers;
    private final Kernel carry;

    /** A line's items at each level. */
    private final long[] counts;

    Carries(Primitive.Recursion filter, long span, Step.KernelSource kernels) {
        this.filter = filter;
        this.span = span;
        this.findPowers =
                kernels.get(KernelName.of(FILE, "find_powers", filter.starts().dtype()));
        this.carry = kernels.get(KernelName.of(FILE, "carry", filter.starts().dtype()));
        this.counts = LongStream.iterate(
                        Math.ceilDiv(filter.length(), span), count -> count > 1, count -> Math.ceilDiv(count, FAN))
                .toArray();
    }

    long workspaceBytes(int jobs) {
        return topsOffset(jobs) + (long) jobs * Long.BYTES;
    }

    List<Grid> grids(Frame frame, long workspace) {
        int levels = counts.length;
        List<Grid> grids = new ArrayList<>();
        grids.add(new Grid(findPowers, frame.jobs(), KernelCall.wholeWarps(entries()))
                .with(
                        frame.address(filter.sections()),
                        workspace + levelOffset(levels, frame.jobs()),
                        workspace + topsOffset(frame.jobs()),
                        filter.sections().jobStride(),
                        filter.order(),
                        filter.states(),
                        span,
                        levels));
        for (int level = 0; level < levels - 1; level++) {
            grids.add(carry(frame, workspace, level, true));
        }
        for (int level = levels - 1; level >= 0; level--) {
            grids.add(carry(frame, workspace, level, false));
        }
        return grids;
    }

    private Grid carry(Frame frame, long workspace, int level, boolean isRising) {
        int jobs = frame.jobs();
        long squad = KernelCall.ceilPowerOfTwo(filter.states());
        long groups = Math.ceilDiv(counts[level], FAN);
        long tasks = filter.lines() * groups * jobs;
        return new Grid(carry, Math.ceilDiv(tasks * squad, THREADS), THREADS)
                .with(
                        workspace + levelOffset(counts.length, jobs),
                        workspace + topsOffset(jobs),
                        frame.address(filter.starts()),
                        workspace + levelOffset(level, jobs),
                        workspace + levelOffset(level + 1, jobs),
                        filter.starts().jobStride(),
                        filter.order(),
                        filter.states(),
                        squad,
                        counts.length,
                        level,
                        isRising ? 1 : 0,
                        filter.lines(),
                        counts[level],
                        groups,
                        tasks);
    }

    /** In bytes. After the last level, it is that of the matrices. */
    private long levelOffset(int level, int jobs) {
        long offset = 0;
        for (int below = 0; below < level; below++) {
            offset += Frame.align(counts[below] * filter.starts().sizeBytes() * jobs);
        }
        return offset;
    }

    /** A matrix's entries have twice the precision of a state. */
    private long topsOffset(int jobs) {
        return levelOffset(counts.length, jobs)
                + (counts.length + 1L)
                        * jobs
                        * entries()
                        * 2
                        * filter.starts().dtype().sizeBytes();
    }

    private int entries() {
        return filter.states() * filter.states();
    }
}
