package io.warpline.service.registry;

import static io.warpline.service.registry.Precondition.NONE;
import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.ops.catalogue.Catalogue;
import io.warpline.problem.Code;
import io.warpline.service.accounting.Labels;
import io.warpline.store.Versions;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PipelineRegistryTest extends RegistryRig {
    @Test
    void aDamagedPipelineSaysSoUntilItIsSavedAgain() {
        store.versions()
                .savePipeline(
                        Versions.Key.ofNewPipeline("tenant", "fft", calling("abs")), calling("cos"), (_, _) -> {});
        pipelines.refresh();
        pipelines.save("other", calling("abs"), NONE);
        assertProblem(() -> pipelines.find("fft"), Code.INTERNAL, "'fft'", "checksum");
        assertThat(pipelines.save("fft", calling("abs"), NONE).entry().version())
                .isEqualTo(pipelines.find("fft").revision());
    }

    @Test
    void aPipelineCannotCallItselfOrNestWithoutEnd() {
        pipelines.save("p1", calling("abs"), NONE);
        for (int depth = 2; depth <= PipelineSnapshot.MAX_NESTING; depth++) {
            pipelines.save("p" + depth, calling("p" + (depth - 1)), NONE);
        }
        assertProblem(
                () -> pipelines.save("deeper", calling("p" + PipelineSnapshot.MAX_NESTING), NONE),
                Code.TOO_LARGE,
                "nested");
        assertProblem(() -> pipelines.save("p1", calling("p2"), NONE), Code.INVALID_ARGUMENT, "p1 calls p2 calls p1");
    }

    @Test
    void aPipelineKeepsItsNameWhenAnOperationTakesIt() {
        assertProblem(() -> pipelines.save("FFT", calling("abs"), NONE), Code.INVALID_ARGUMENT, "built-in");
        store.versions()
                .savePipeline(
                        Versions.Key.ofNewPipeline("tenant", "fft", calling("abs")), calling("abs"), (_, _) -> {});
        pipelines.refresh();
        assertThat(pipelines.save("fft", calling("sqrt"), NONE).entry().version())
                .isEqualTo(pipelines.find("fft").revision());
    }

    @Test
    void aStoredJobKeepsThePipelineThatHidABuiltInWhenItWasAccepted() {
        putInStore("fft", calling("builtin:fft"));
        putInStore("caller", calling("fft"));
        Map<String, String> versions = new HashMap<>();
        pipelines.snapshot().noteVersions("caller", versions);
        assertThat(versions).containsOnlyKeys("caller", "fft");

        PipelineSnapshot accepted = newReplica().snapshotOf(versions);
        assertThat(accepted.find("fft").revision()).isEqualTo(versions.get("fft"));
        assertThat(accepted.find("caller").routine())
                .isEqualTo(pipelines.find("caller").routine());
        assertThat(accepted.find("builtin:fft").routine()).isSameAs(Catalogue.find("fft"));
    }

    @Test
    void onlyTheFirstPipelinesGetLabels() {
        IntStream.rangeClosed(1, Labels.MAX_LABELS + 1)
                .forEach(number -> pipelines.save("p" + number, calling("abs"), NONE));
        assertThat(Stream.of("p100", "p101").map(name -> pipelines.find(name).label()))
                .containsExactly("p100", "other");
    }

    @Test
    void aReplicaThatLagsBehindCannotDeleteWhatAnotherHasJustCalled() {
        pipelines.save("callee", calling("abs"), NONE);
        PipelineRegistry lagging = newReplica();
        lagging.refresh();
        pipelines.save("caller", calling("callee"), NONE);
        assertProblem(() -> lagging.delete("callee", NONE), Code.CONFLICT, "called by 'caller'");

        lagging.refresh();
        pipelines.save("caller", calling("sqrt"), NONE);
        lagging.delete("callee", NONE);
        assertThat(store.versions().pipelineVersion("tenant", "callee")).isEmpty();
    }

    @Test
    void aReplicaThatLagsBehindCannotCallWhatAnotherHasJustDeleted() {
        pipelines.save("callee", calling("abs"), NONE);
        PipelineRegistry lagging = newReplica();
        lagging.refresh();
        pipelines.delete("callee", NONE);
        assertProblem(() -> lagging.save("caller", calling("callee"), NONE), Code.NOT_FOUND, "'callee'");
        assertThat(store.versions().pipelinesOf("tenant")).isEmpty();
    }

    @Test
    void aDamagedCallerHoldsNothing() {
        pipelines.save("callee", calling("abs"), NONE);
        putInStore("caller", json("{'steps': 'callee'}"));
        pipelines.delete("callee", NONE);
        assertThat(store.versions().pipelineVersion("tenant", "callee")).isEmpty();
    }

    @Test
    void storedPipelinesLoadThoughTheyCouldNotBeSavedNow() {
        byte[] misshapen = json("""
                {'inputs': [{'name': 'x', 'dtype': 'float32', 'shape': [4, 3]}],
                 'steps': [{'id': 'y', 'op': 'matmul', 'inputs': {'a': 'x', 'b': 'x'}}]}""");
        putInStore("misshapen", misshapen);
        putInStore("orphan", calling("gone"));
        assertThat(pipelines.list()).hasSize(2);
        assertThat(pipelines.find("misshapen").routine().inputs()).containsExactly("x");
        assertThat(assertProblem(() -> pipelines.find("orphan"), Code.NOT_FOUND, "'gone'")
                        .step())
                .isEqualTo("s");
        assertProblem(() -> pipelines.save("misshapen", misshapen, NONE), Code.INVALID_ARGUMENT, "In step 'y'");
    }

    private void putInStore(String name, byte[] document) {
        store.versions().savePipeline(Versions.Key.ofNewPipeline("tenant", name, document), document, (_, _) -> {});
        pipelines.refresh();
    }
}
