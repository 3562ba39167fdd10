package io.warpline.cuda.steps;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;

/** Calls {@code topk.cu}, once for each round. */
public final class TopKStep implements Step {
    private static final int SLOTS = SharedConstant.TOPK_SLOTS.value();
    private static final int THREADS = SharedConstant.TOPK_THREADS.value();

    /** A narrower heat sorts sooner, but must drop most of its candidates to pay for the next round. */
    private static final int MIN_WIDTH_PER_WINNER = 16;

    private record Round(long candidates, long width) {
        long heats() {
            return Math.ceilDiv(candidates, width);
        }
    }

    private final Primitive.TopK topK;
    private final Kernel kernel;
    private final long lines;
    private final long[] lineNest;
    private final List<Round> rounds = new ArrayList<>();

    public TopKStep(Primitive.TopK topK, KernelSource kernels) {
        DType source = topK.source().dtype();
        this.topK = topK;
        this.kernel = kernels.get(KernelName.of(
                "reduce/topk.cu", "topk", source, source.isInexact() ? DType.FLOAT64 : Reducer.MAX.totalDtype(source)));
        this.lines = topK.lines().count(1);
        this.lineNest = KernelCall.encode(topK.lines());
        long widest = Math.min(SLOTS, KernelCall.ceilPowerOfTwo((long) topK.k() * MIN_WIDTH_PER_WINNER));
        long candidates = topK.source().length(-1);
        do {
            rounds.add(new Round(candidates, Math.min(widest, KernelCall.ceilPowerOfTwo(candidates))));
            candidates = rounds.getLast().heats() * topK.k();
        } while (rounds.getLast().heats() > 1);
    }

    @Override
    public long workspaceBytes(int jobs) {
        long entrants = 0;
        for (int round = 1; round < rounds.size(); round++) {
            entrants += rounds.get(round).candidates();
        }
        return entrants * lines * jobs * Long.BYTES;
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
        long entrants = 0;
        long free = launch.workspace(workspaceBytes(frame.jobs()));
        for (Round round : rounds) {
            long heats = round.heats() * lines * frame.jobs();
            long winners = round.heats() == 1 ? frame.address(topK.positions()) : free;
            launch.kernelWith(
                            frame.address(topK.source().buffer()),
                            entrants,
                            winners,
                            lines * frame.jobs(),
                            round.candidates(),
                            round.heats(),
                            round.width(),
                            topK.k(),
                            topK.largest() ? 1 : 0,
                            topK.source().axis(-1).stride())
                    .struct(lineNest)
                    .enqueue(kernel, Math.ceilDiv(heats * round.width(), SLOTS) * THREADS, THREADS);
            entrants = winners;
            free += heats * topK.k() * Long.BYTES;
        }
    }
}
