package io.warpline.cuda.sort;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import java.util.List;

/** Calls {@code scatter.cu} for indices of which no two name the same row: it copies the base, and places the updates over that. */
public final class DistinctScatterStep extends GridStep {
    private static final int THREADS = ScatteredRows.THREADS;

    private final Primitive.Scatter scatter;
    private final ScatteredRows rows;
    private final Kernel placeRows;

    public DistinctScatterStep(Primitive.Scatter scatter, KernelSource kernels) {
        this.scatter = scatter;
        this.rows = new ScatteredRows(scatter, kernels);
        this.placeRows = kernels.get(KernelName.of(ScatteredRows.FILE, "place_rows", rows.unitType()));
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        long placed = rows.units(frame) / scatter.length() * scatter.count();
        Grid place = new Grid(placeRows, Math.ceilDiv(placed, THREADS), THREADS)
                .with(
                        frame.address(scatter.indices()),
                        frame.address(scatter.updates()),
                        frame.address(scatter.target()),
                        placed,
                        rows.unitsPerRow(),
                        scatter.lines(),
                        scatter.length(),
                        scatter.count())
                .struct(rows.strides());
        return List.of(rows.fill(frame, 0), place);
    }
}
