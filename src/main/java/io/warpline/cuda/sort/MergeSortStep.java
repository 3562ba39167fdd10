package io.warpline.cuda.sort;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import java.util.List;

/** Calls {@code merge_sort.cu}, for lines that one block can hold. */
public final class MergeSortStep extends GridStep {
    /** Smaller blocks wait less at their barriers. */
    private static final int USUAL_THREADS = 256;

    /** Keys to a thread. Each is one more than a power of two, so lines of a round length take no extra round of merging. */
    private static final int NARROW_RUN = 17;

    private static final int WIDE_RUN = 9;

    private final Primitive.Sort sort;
    private final Kernel kernel;
    private final int teamSize;
    private final long teamSpan;
    private final long blockSpan;
    private final int threads;
    private final int sharedBytes;

    public MergeSortStep(Primitive.Sort sort, KernelSource kernels) {
        int run = runOf(sort);
        this.sort = sort;
        this.kernel = kernels.get(KernelName.of(
                "sort/merge_sort.cu", "merge_sort", "uint" + sort.keys().bits(), run));
        this.teamSize = (int) Math.ceilDiv(sort.length(), run);
        this.teamSpan = Math.max(1, run / sort.length()) * sort.length();
        int teams = Math.max(1, USUAL_THREADS / teamSize);
        this.blockSpan = teams * teamSpan;
        this.threads = KernelCall.wholeWarps(teams * teamSize);
        this.sharedBytes =
                (threads * run + 1) * (Math.max(Integer.BYTES, sort.keys().sizeBytes()) + Short.BYTES);
    }

    public static boolean takes(Primitive.Sort sort) {
        return sort.length() <= (long) runOf(sort) * SharedConstant.MERGE_SORT_THREADS.value();
    }

    private static int runOf(Primitive.Sort sort) {
        return sort.keys().sizeBytes() == Long.BYTES ? WIDE_RUN : NARROW_RUN;
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        long elements = sort.source().elementCount() * frame.jobs();
        return List.of(new Grid(kernel, Math.ceilDiv(elements, blockSpan), threads)
                .sharing(sharedBytes)
                .with(
                        frame.address(sort.source()),
                        frame.addressOrNull(sort.elements()),
                        frame.addressOrNull(sort.positions()),
                        elements,
                        sort.length(),
                        teamSize,
                        teamSpan,
                        blockSpan)
                .struct(sort.keys()));
    }
}
