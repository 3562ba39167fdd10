package io.warpline.cuda.sort;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.work.Slice;
import java.util.List;

/** Calls {@code scatter.cu} for indices that may repeat: each claims its row, and the rows are then filled. The workspace has the claims. */
public final class ScatterStep extends GridStep {
    private static final int THREADS = ScatteredRows.THREADS;

    private final Primitive.Scatter scatter;
    private final ScatteredRows rows;
    private final Kernel claimRows;

    public ScatterStep(Primitive.Scatter scatter, KernelSource kernels) {
        this.scatter = scatter;
        this.rows = new ScatteredRows(scatter, kernels);
        this.claimRows = kernels.get(KernelName.of(ScatteredRows.FILE, "claim_rows", rows.claimDtype()));
    }

    @Override
    public long workspaceBytes(int jobs) {
        long lists = rows.lists() * (scatter.indices().isShared() ? 1 : jobs);
        return lists * scatter.length() * rows.claimDtype().sizeBytes();
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        if (slice.isFirst()) {
            long sizeBytes = workspaceBytes(launch.frame().jobs());
            launch.zero(launch.workspace(sizeBytes), sizeBytes);
        }
        super.enqueue(launch, slice);
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        long entries = frame.elementCount(scatter.indices());
        Grid claim = new Grid(claimRows, Math.ceilDiv(entries, THREADS), THREADS)
                .with(frame.address(scatter.indices()), workspace, entries, scatter.count(), scatter.length());
        return List.of(claim, rows.fill(frame, workspace));
    }
}
