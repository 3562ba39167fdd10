package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import java.util.Optional;

/** LU: {@code lu_factor.cu} while a block can hold a panel, and beyond that {@code tall_lu.cu}, or cuSOLVER for one matrix at a time. */
public final class LuSteps {
    private static final String FILE = "linalg/lu_factor.cu";

    private static final int STRIP_THREADS = SharedConstant.LU_STRIP_THREADS.value();
    private static final int MAX_PANEL_THREADS = 1024;

    /** With more for each thread, the panels would be too narrow to be worth a pass over the matrix. */
    private static final int MAX_ROWS = 2 * MAX_PANEL_THREADS;

    /** Half the registers that a thread of a full block has. */
    private static final int THREAD_BYTES = 128;

    private static final int MIN_CREW = 4;

    /** A larger matrix takes about a millisecond. */
    private static final int MAX_QUICK_ORDER = 512;

    private LuSteps() {}

    public static Step of(Primitive.LuFactor lu, Primitive.LuFactor model, Step.KernelSource kernels) {
        Matrices a = lu.matrices();
        if (a.rows() <= MAX_ROWS) {
            return inPanels(lu, kernels);
        }
        if (!LoopPolicy.beatsTeam(model.matrices(), 0)) {
            return byTeams(lu, kernels);
        }
        return ScratchStep.looped(a, launch -> {
            for (long item = 0; item < launch.frame().count(a); item++) {
                launch.stream().libraries.cusolver().lu(launch, lu, item);
            }
        });
    }

    private static Step inPanels(Primitive.LuFactor lu, Step.KernelSource kernels) {
        Matrices a = lu.matrices();
        boolean fitsWarp = a.rows() <= KernelCall.WARP;
        int crew = fitsWarp ? (int) Math.max(MIN_CREW, KernelCall.ceilPowerOfTwo(a.rows())) : MAX_PANEL_THREADS;
        int rowsEach = Math.ceilDiv(a.rows(), crew);
        int widest = THREAD_BYTES / rowsEach / a.dtype().sizeBytes();
        int width = !fitsWarp ? widest : a.columns() <= crew ? crew : Math.min(crew, widest);
        long otherStrips = Math.ceilDiv(a.columns(), width) - 1L;
        Kernel factorise = kernels.get(KernelName.of(FILE, "factorise_panel", a.dtype(), crew, rowsEach, width));
        Optional<Kernel> update = otherStrips == 0
                ? Optional.empty()
                : Optional.of(kernels.get(KernelName.of(FILE, "update_strips", a.dtype(), width)));
        int calls = 2 * Math.ceilDiv(a.shorterSide(), width);
        return ScratchStep.ofKernels(calls, 0, a.shorterSide() > MAX_QUICK_ORDER, launch -> {
            Frame frame = launch.frame();
            long count = frame.count(a);
            for (int first = 0; first < a.shorterSide(); first += width) {
                long[] panel = {count, a.rows(), a.columns(), first};
                int threads = fitsWarp ? crew : KernelCall.wholeWarps(Math.ceilDiv(a.rows() - first, rowsEach));
                int stripThreads = Math.min(STRIP_THREADS, KernelCall.wholeWarps(a.rows() - first));
                launch.kernelWith(frame.address(a.buffer()), frame.address(lu.pivots()), frame.address(lu.info()))
                        .struct(panel)
                        .enqueue(factorise, count * threads, fitsWarp ? STRIP_THREADS : threads);
                update.ifPresent(
                        kernel -> launch.kernelWith(frame.address(a.buffer()), frame.address(lu.pivots()), otherStrips)
                                .struct(panel)
                                .enqueue(kernel, count * otherStrips * stripThreads, stripThreads));
            }
        });
    }

    private static Step byTeams(Primitive.LuFactor lu, Step.KernelSource kernels) {
        Matrices a = lu.matrices();
        Team team = Team.of(a.rows(), a.columns());
        Kernel kernel = kernels.get(KernelName.of("linalg/tall_lu.cu", "tall_lu", a.dtype()));
        return ScratchStep.ofKernel(0, Team.isSlowOn(a), launch -> {
            Frame frame = launch.frame();
            KernelCall call = launch.kernelWith(
                    frame.address(a.buffer()),
                    frame.address(lu.pivots()),
                    frame.address(lu.info()),
                    frame.count(a),
                    a.rows(),
                    a.columns());
            team.enqueue(call, kernel, frame.count(a));
        });
    }
}
