package io.warpline.cuda.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.cuda.driver.Kernel;
import io.warpline.device.Futures;
import io.warpline.device.Program;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import jcuda.driver.CUfunction;
import org.junit.jupiter.api.Test;

class KernelSetTest {
    private static final Kernel KERNEL = CUfunction::new;
    private static final KernelName STAND_IN = named("any");
    private static final KernelName OWN = named("own");

    private final FakeLoader loader = new FakeLoader();
    private final KernelSet kernels = new KernelSet(loader);
    private boolean isWithdrawn;

    @Test
    void aProgramRunsOnItsStandInUntilItsOwnKernelHasCome() {
        loader.loaded.put(STAND_IN, KERNEL);
        KernelChoice choice = kernels.add(OWN, STAND_IN);

        assertThat(prepare(Program.Readiness.RUNNABLE)).isCompleted();
        assertThat(List.of(choice.own().isLoaded(), choice.standIn().isLoaded()))
                .containsExactly(false, true);
        assertThat(List.of(kernels.refresh(), kernels.refresh())).containsOnly(false);
        assertThat(loader.requested).containsExactly("tenant own", "tenant own");

        loader.loaded.put(OWN, KERNEL);

        assertThat(kernels.refresh()).isTrue();
        assertThat(choice.own().isLoaded()).isTrue();
        assertThat(loader.awaited).isEmpty();
    }

    @Test
    void aKernelOnTheDiskServesTheFirstLaunch() {
        loader.onDisk.add(OWN);
        var _ = kernels.add(OWN, STAND_IN);

        assertThat(prepare(Program.Readiness.RUNNABLE)).isCompleted();
        assertThat(kernels.refresh()).isTrue();
    }

    @Test
    void aKernelThatOneStepCannotDoWithoutIsAwaited() {
        loader.loaded.put(STAND_IN, KERNEL);
        var _ = kernels.add(OWN, STAND_IN);
        var _ = kernels.add(OWN);
        var _ = kernels.add(OWN, STAND_IN);

        assertThat(prepare(Program.Readiness.RUNNABLE)).isNotDone();
        assertThat(loader.awaited).containsOnlyKeys(OWN);
    }

    @Test
    void thousandsOfKernelsAreAwaitedAFewAtATime() {
        loader.loaded.put(STAND_IN, KERNEL);
        addMany(5000);

        CompletableFuture<?> prepared = prepare(Program.Readiness.COMPILED);
        for (int done = 0; done < 5000; done++) {
            assertThat(prepared).isNotDone();
            assertThat(loader.awaited).hasSizeBetween(1, 16);
            loader.finishNext(_ -> KERNEL);
        }

        assertThat(prepared).isCompleted();
        assertThat(kernels.refresh()).isTrue();
    }

    @Test
    void noMoreKernelsAreCompiledForAJobThatHasEnded() {
        addMany(100);
        CompletableFuture<?> prepared = prepare(Program.Readiness.COMPILED);

        isWithdrawn = true;
        for (int begun = loader.awaited.size(); begun > 0; begun--) {
            loader.finishNext(_ -> KERNEL);
        }

        assertThat(loader.awaited).isEmpty();
        assertThat(prepared).isCompletedExceptionally();
    }

    @Test
    void withAColdCacheAJobWaitsForItsOwnKernelsOnlyUntilTheStandInComes() {
        addMany(100);
        CompletableFuture<?> prepared = prepare(Program.Readiness.RUNNABLE);
        assertThat(loader.requested).containsExactly("tenant any");

        loader.loaded.put(STAND_IN, KERNEL);
        for (int begun = loader.awaited.size(); begun > 0; begun--) {
            loader.finishNext(_ -> KERNEL);
        }

        assertThat(prepared).isCompleted();
        assertThat(kernels.refresh()).isFalse();
    }

    @Test
    void aKernelThatFailsToCompileFailsTheJobThatWaits() {
        var _ = kernels.add(OWN);
        CompletableFuture<?> prepared = prepare(Program.Readiness.RUNNABLE);

        loader.awaited.firstEntry().getValue().completeExceptionally(new IllegalStateException("broken"));

        assertThatThrownBy(() -> Futures.join(prepared)).hasMessage("broken");
    }

    private void addMany(int count) {
        IntStream.range(0, count).forEach(number -> kernels.add(named("own" + number), STAND_IN));
    }

    private CompletableFuture<?> prepare(Program.Readiness wanted) {
        return kernels.prepare(new Program.Demand("tenant", wanted, () -> isWithdrawn));
    }

    private static KernelName named(String name) {
        return KernelName.of("file.cu", name);
    }
}
