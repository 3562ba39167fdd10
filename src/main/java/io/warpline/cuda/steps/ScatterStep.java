package io.warpline.cuda.steps;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.work.Slice;
import java.util.List;

/** Calls {@code scatter.cu}. The workspace has the claims. */
public final class ScatterStep extends GridStep {
    private static final String FILE = "sort/scatter.cu";
    private static final int THREADS = SharedConstant.SCATTER_THREADS.value();
    private static final int UNITS_PER_BLOCK = THREADS * SharedConstant.SCATTER_UNITS_PER_THREAD.value();

    private final Primitive.Scatter scatter;
    private final DType claim;
    private final long unitBytes;
    /** It claims the rows or, for distinct indices, places the updates. */
    private final Kernel byIndex;

    private final Kernel fillRows;

    /** Of one job's indices. */
    private final long lists;

    public ScatterStep(Primitive.Scatter scatter, KernelSource kernels) {
        this.scatter = scatter;
        this.claim = scatter.count() < 1L << Integer.SIZE ? DType.UINT32 : DType.UINT64;
        this.unitBytes = Math.min(KernelCall.PACK_BYTES, Long.lowestOneBit(scatter.rowBytes()));
        String unit =
                unitBytes > Long.BYTES ? KernelName.instance("Pack", DType.UINT64, 2) : "uint" + unitBytes * Byte.SIZE;
        this.byIndex = kernels.get(
                scatter.areDistinct()
                        ? KernelName.of(FILE, "place_rows", unit)
                        : KernelName.of(FILE, "claim_rows", claim));
        this.fillRows = kernels.get(KernelName.of(FILE, "fill_rows", claim, unit));
        this.lists = scatter.indices().elementCount() / scatter.count();
    }

    @Override
    public long workspaceBytes(int jobs) {
        return scatter.areDistinct()
                ? 0
                : lists * (scatter.indices().isShared() ? 1 : jobs) * scatter.length() * claim.sizeBytes();
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        if (slice.isFirst() && !scatter.areDistinct()) {
            long sizeBytes = workspaceBytes(launch.frame().jobs());
            launch.zero(launch.workspace(sizeBytes), sizeBytes);
        }
        super.enqueue(launch, slice);
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        long indices = frame.address(scatter.indices());
        long updates = frame.address(scatter.updates());
        long target = frame.address(scatter.target());
        long units = frame.sizeBytes(scatter.target()) / unitBytes;
        long rowUnits = scatter.rowBytes() / unitBytes;
        long[] strides = {
            scatter.base().isShared() ? 0 : scatter.lines(),
            scatter.updates().isShared() ? 0 : scatter.lines(),
            scatter.indices().isShared() ? 0 : lists,
            lists == 1 ? 0 : 1
        };
        Grid fill = new Grid(fillRows, Math.ceilDiv(units, UNITS_PER_BLOCK), THREADS)
                .with(
                        frame.address(scatter.base()),
                        updates,
                        scatter.areDistinct() ? 0 : workspace,
                        target,
                        units,
                        rowUnits,
                        scatter.lines(),
                        scatter.length(),
                        scatter.count())
                .struct(strides);
        if (scatter.areDistinct()) {
            long placed = units / scatter.length() * scatter.count();
            return List.of(
                    fill,
                    new Grid(byIndex, Math.ceilDiv(placed, THREADS), THREADS)
                            .with(
                                    indices,
                                    updates,
                                    target,
                                    placed,
                                    rowUnits,
                                    scatter.lines(),
                                    scatter.length(),
                                    scatter.count())
                            .struct(strides));
        }
        long entries = frame.elementCount(scatter.indices());
        return List.of(
                new Grid(byIndex, Math.ceilDiv(entries, THREADS), THREADS)
                        .with(indices, workspace, entries, scatter.count(), scatter.length()),
                fill);
    }
}
