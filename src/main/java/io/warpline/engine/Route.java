package io.warpline.engine;

import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a plan runs: whole, or in parts. */
final class Route {

    private static final CompletableFuture<?> PREPARED = CompletableFuture.completedFuture(true);

    private final Loaded whole;
    private final @Nullable Division division;

    private volatile boolean isPrepared;

    Route(Loaded whole, @Nullable Division division) {
        this.whole = whole;
        this.division = division;
    }

    Loaded whole() {
        return whole;
    }

    /** Null if it runs whole. */
    @Nullable
    Division division() {
        return division;
    }

    /** Completes when every device can run it. Each job asks until then, so that it waits for its own tenant's turn alone. */
    CompletableFuture<?> prepare(String tenant) {
        if (isPrepared) {
            return PREPARED;
        }
        Stream<Loaded> running =
                division == null ? Stream.of(whole) : division.stages().map(Division.Stage::loaded);
        return CompletableFuture.allOf(running.flatMap(loaded -> loaded.programs().stream())
                        .map(program -> program.prepare(tenant))
                        .toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> isPrepared = true);
    }

    int weight() {
        return whole.plan().weight()
                * (division == null ? 1 : 1 + (int) division.stages().count());
    }
}
