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

    private final Executable whole;
    private final @Nullable ChosenSplit split;
    private final List<Integer> keptOutputs;

    private volatile boolean isPrepared;

    public Strategy(Executable whole, @Nullable ChosenSplit split, Set<Integer> keptOutputs) {
        this.whole = whole;
        this.split = split;
        this.keptOutputs = keptOutputs.stream().sorted().toList();
    }

    public Executable whole() {
        return whole;
    }

    /** Null if it runs whole. */
    public @Nullable ChosenSplit split() {
        return split;
    }

    /** The positions of the outputs that are to be stored, in rising order. */
    public List<Integer> keptOutputs() {
        return keptOutputs;
    }

    /** Completes when every device can run it. Each job asks until then, so that it waits for its own tenant's turn alone. */
    public CompletableFuture<?> prepare(String tenant) {
        if (isPrepared) {
            return PREPARED;
        }
        Stream<Executable> running =
                split == null ? Stream.of(whole) : split.stages().map(ChosenSplit.Stage::executable);
        return CompletableFuture.allOf(running.flatMap(executable -> executable.programs().stream())
                        .map(program -> program.prepare(tenant, Program.Readiness.RUNNABLE))
                        .toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> isPrepared = true);
    }

    int weight() {
        return whole.plan().weight()
                * (split == null ? 1 : 1 + (int) split.stages().count());
    }
}
