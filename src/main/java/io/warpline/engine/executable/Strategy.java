package io.warpline.engine.executable;

import io.warpline.device.Program;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a plan runs: whole, or in parts. */
public final class Strategy {
    private static final CompletableFuture<?> PREPARED = CompletableFuture.completedFuture(true);

    /** About a tenth of a millisecond, which a stack of one job may waste on padding. See {@link Executable#cost}. */
    private static final long MAX_PADDED_COST = 4 << 20;

    private final Executable whole;
    private final boolean isPadded;
    private final @Nullable ChosenSplit split;
    private final boolean isOverlapped;
    private final List<Integer> keptOutputs;

    private volatile boolean isRunnable;
    private volatile boolean isCompiled;

    public Strategy(Executable whole, @Nullable ChosenSplit split, Set<Integer> keptOutputs) {
        this(whole, split, keptOutputs, false);
    }

    /** All the parts are one task, which one lane runs. */
    static Strategy overlapped(Executable whole, ChosenSplit split, Set<Integer> keptOutputs) {
        return new Strategy(whole.overlapping(split), split, keptOutputs, true);
    }

    private Strategy(Executable whole, @Nullable ChosenSplit split, Set<Integer> keptOutputs, boolean isOverlapped) {
        this.isOverlapped = isOverlapped;
        this.whole = whole;
        this.split = split;
        this.isPadded = whole.programs().stream().anyMatch(Program::variesWithLaunchSize);
        this.keptOutputs = keptOutputs.stream().sorted().toList();
    }

    public Executable whole() {
        return whole;
    }

    /** Null if it runs whole. */
    public @Nullable ChosenSplit split() {
        return split;
    }

    /** Its split if each part is a task of its own, and null if the job is one task. */
    public @Nullable ChosenSplit splitIntoTasks() {
        return isOverlapped ? null : split;
    }

    /** Its split if one task runs all the parts, and otherwise null. */
    public @Nullable ChosenSplit overlappedSplit() {
        return isOverlapped ? split : null;
    }

    /** How many jobs a stack may have. */
    public int maxRows() {
        int most = split == null ? whole.maxMergedJobs() : 1;
        return isPadded ? Integer.highestOneBit(Math.clamp(MAX_PADDED_COST / whole.cost(), 1, most)) : most;
    }

    /** How many rows a stack of so many jobs runs with. A job must get the same bits in any stack, so where size could matter all have one size. */
    public int rowsFor(int jobs) {
        return isPadded ? maxRows() : jobs;
    }

    /** The positions of the outputs that are to be stored, in rising order. */
    public List<Integer> keptOutputs() {
        return keptOutputs;
    }

    /** Completes when it is that ready on every device. Each job asks until then, so that it waits for its own tenant's turn alone. */
    public CompletableFuture<?> prepare(Program.Demand demand) {
        boolean wantsCompiled = demand.readiness() == Program.Readiness.COMPILED;
        if (isCompiled || (isRunnable && !wantsCompiled)) {
            return PREPARED;
        }
        Stream<Executable> running =
                split == null ? Stream.of(whole) : split.stages().map(ChosenSplit.Stage::executable);
        return CompletableFuture.allOf(running.flatMap(executable -> executable.programs().stream())
                        .map(program -> program.prepare(demand))
                        .toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> {
                    if (wantsCompiled) {
                        isCompiled = true;
                    } else {
                        isRunnable = true;
                    }
                });
    }

    public boolean isCompiled() {
        return isCompiled;
    }

    long heapBytes() {
        Stream<ChosenSplit.Stage> stages = split == null ? Stream.empty() : split.stages();
        return whole.plan().heapBytes()
                + stages.mapToLong(stage -> stage.executable().plan().heapBytes())
                        .sum();
    }
}
