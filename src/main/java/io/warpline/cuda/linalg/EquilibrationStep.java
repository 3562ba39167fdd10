package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import org.jspecify.annotations.Nullable;

/** Calls {@code equilibrate.cu}: one kernel for small matrices, and three for large ones. */
public final class EquilibrationStep implements Step {
    private static final String FILE = "linalg/equilibrate.cu";
    private static final int BLOCK_THREADS = SharedConstant.EQUILIBRATE_THREADS.value();

    /** Each thread takes a row of so many entries. */
    private static final int TILE_COLUMNS = SharedConstant.EQUILIBRATE_TILE_COLUMNS.value();

    /** The threads for each matrix come in few sizes, and so make few kernels. */
    private static final int SMALL_CREW = 4;

    private static final int LARGE_CREW = 1024;
    private static final int MAX_LINES_OF_SMALL_CREW = 16;
    private static final int MAX_LINES_OF_WARP = 128;

    private final Primitive.Equilibrate primitive;
    private final int crew;
    private final Kernel choose;

    /** Null for small matrices. */
    private final @Nullable Tiled tiled;

    private record Tiled(Kernel survey, Kernel rescale) {}

    public EquilibrationStep(Primitive.Equilibrate primitive, KernelSource kernels) {
        Matrices a = primitive.matrices();
        this.primitive = primitive;
        this.crew = crewFor(Math.max(a.rows(), a.columns()));
        boolean isSmall = crew < LARGE_CREW;
        this.choose = kernels.get(KernelName.of(FILE, isSmall ? "equilibrate" : "choose", a.dtype(), crew));
        this.tiled = isSmall
                ? null
                : new Tiled(
                        kernels.get(KernelName.of(FILE, "survey", a.dtype())),
                        kernels.get(KernelName.of(FILE, "rescale", a.dtype())));
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Matrices a = primitive.matrices();
        Frame frame = launch.frame();
        long count = frame.count(a);
        long findings = launch.workspace(findingsBytes(count));
        long[] batch = {
            frame.address(a.buffer()),
            findings,
            frame.address(primitive.statuses()),
            count,
            a.rows(),
            a.columns(),
            SharedConstant.numberOf(primitive.purpose())
        };
        long tileThreads = count
                * Math.ceilDiv(a.rows(), KernelCall.WARP)
                * Math.ceilDiv(a.columns(), TILE_COLUMNS)
                * KernelCall.WARP;
        if (tiled != null) {
            launch.zero(findings, findingsBytes(count));
            launch.kernelWith().struct(batch).enqueue(tiled.survey, tileThreads, BLOCK_THREADS);
        }
        launch.kernelWith(frame.address(primitive.rows()), frame.address(primitive.columns()))
                .struct(batch)
                .enqueue(choose, count * crew, Math.max(crew, BLOCK_THREADS));
        if (tiled != null) {
            launch.kernelWith().struct(batch).enqueue(tiled.rescale, tileThreads, BLOCK_THREADS);
        }
    }

    @Override
    public boolean spreadsEachMatrix() {
        return true;
    }

    @Override
    public long workspaceBytes(int jobs) {
        return findingsBytes(primitive.matrices().count() * jobs);
    }

    private long findingsBytes(long matrices) {
        return matrices
                * (1L + primitive.matrices().rows() + primitive.matrices().columns())
                * Integer.BYTES;
    }

    private static int crewFor(int lines) {
        return lines <= MAX_LINES_OF_SMALL_CREW
                ? SMALL_CREW
                : lines <= MAX_LINES_OF_WARP ? KernelCall.WARP : LARGE_CREW;
    }
}
