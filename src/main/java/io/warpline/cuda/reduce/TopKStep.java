package io.warpline.cuda.reduce;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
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

    /** One thread reads a group, so larger ones would leave a long line few threads. */
    private static final int MAX_GROUP = 64;

    private record Round(long candidates, long width, boolean opensGroups) {
        long heats() {
            return Math.ceilDiv(candidates, width);
        }
    }

    private final Primitive.TopK topK;
    private final Kernel kernel;
    private final long lines;
    private final long[] lineNest;
    private final long[] groups;
    private final List<Round> rounds = new ArrayList<>();

    public TopKStep(Primitive.TopK topK, KernelSource kernels) {
        DType source = topK.source().dtype();
        this.topK = topK;
        this.kernel = kernels.get(KernelName.of(
                "reduce/topk.cu", "topk", source, source.isInexact() ? DType.FLOAT64 : Reducer.MAX.totalDtype(source)));
        this.lines = topK.lines().count(1);
        this.lineNest = KernelCall.encode(topK.lines());
        long length = topK.source().length(-1);
        long size = Math.min(MAX_GROUP, (long) Math.sqrt((double) length / topK.k()));
        this.groups = new long[] {length, Math.ceilDiv(length, size), size};
        addTournament(Math.ceilDiv(length, size), false);
        addTournament(topK.k() * size, true);
    }

    private void addTournament(long entrants, boolean opensGroups) {
        long widest = Math.min(SLOTS, KernelCall.ceilPowerOfTwo((long) topK.k() * MIN_WIDTH_PER_WINNER));
        Round round = new Round(entrants, Math.min(widest, KernelCall.ceilPowerOfTwo(entrants)), opensGroups);
        rounds.add(round);
        if (round.heats() > 1) {
            addTournament(round.heats() * topK.k(), false);
        }
    }

    @Override
    public long workspaceBytes(int jobs) {
        long heats = rounds.subList(0, rounds.size() - 1).stream()
                .mapToLong(Round::heats)
                .sum();
        return heats * topK.k() * lines * jobs * Long.BYTES;
    }

    @Override
    public int calls() {
        return rounds.size();
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
        long entrants = 0;
        long free = launch.workspace(workspaceBytes(frame.jobs()));
        for (int number = 0; number < rounds.size(); number++) {
            Round round = rounds.get(number);
            long heats = round.heats() * lines * frame.jobs();
            long winners = number == rounds.size() - 1 ? frame.address(topK.positions()) : free;
            launch.kernelWith(
                            frame.address(topK.source().buffer()),
                            entrants,
                            winners,
                            lines * frame.jobs(),
                            topK.k(),
                            topK.largest() ? 1 : 0,
                            topK.source().axis(-1).stride())
                    .struct(groups)
                    .struct(round.candidates(), round.heats(), round.width(), round.opensGroups() ? 1 : 0)
                    .struct(lineNest)
                    .enqueue(kernel, Math.ceilDiv(heats * round.width(), SLOTS) * THREADS, THREADS);
            entrants = winners;
            free += heats * topK.k() * Long.BYTES;
        }
    }
}
