package io.warpline.store;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.tensor.DType;
import io.warpline.testing.Bodies;
import io.warpline.testing.Databases;
import io.warpline.testing.Harm;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.DoubleStream;
import org.apache.commons.io.FilenameUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever is damaged in a data folder gives a problem that names it, and never a wrong answer. */
class DamageIT {
    private static final byte[] ONES = Bodies.npy(Tensors.of(
            DType.FLOAT64, "10000", DoubleStream.generate(() -> 1).limit(10_000).toArray()));
    private static final byte[] SMALL = json("{'x': [1, 2]}");

    @TempDir
    static Path folder;

    @AutoClose
    static RunningService service;

    @BeforeAll
    static void start() throws IOException {
        service = RunningService.start("256m", "WARPLINE_DATA_DIR=" + folder);
    }

    @Test
    void aTensorThatIsDamagedWhileItIsMappedIsRefusedUntilItIsSavedAgain() throws IOException {
        Harm.zeroSecondPage(save("zeroed"));
        sumOf("zeroed").assertProblem(500, "internal", "tensor 'zeroed'").assertProblem(500, "internal", "checksum");
        service.get("/v1/tensors/zeroed").assertProblem(500, "internal", "damaged");
        service.resultOf(service.submit("/v1/ops/sum", json("{'x': {'tensor': 'zeroed'}}")))
                .assertProblem(500, "internal", "damaged");
        save("zeroed");
        assertThat(sumOf("zeroed").data()).isEqualTo("10000.0");
    }

    @Test
    void aTensorWhoseFileIsCutShortDoesNotEndTheProcess() throws IOException {
        Harm.cutShort(save("cut"));
        sumOf("cut").assertProblem(500, "internal", "damaged");
        service.get("/v1/tensors/cut").assertProblem(500, "internal", "damaged");
        service.delete("/v1/tensors/cut").has(204);
    }

    @Test
    void aDamagedResultIsNotServed() throws Exception {
        String job = service.submit("/v1/ops/abs", ONES);
        service.resultOf(job).ok();
        Harm.zeroSecondPage(payloadOf(job));
        service.get(job + "/result").assertProblem(500, "internal", "result of job " + idOf(job) + " is damaged");
        service.delete(job).has(204);
    }

    @Test
    void damagedJobsFailAndThoseBesideThemRun() throws Exception {
        execute(
                "CREATE TRIGGER hold BEFORE UPDATE ON jobs WHEN NEW.state = 'running' BEGIN SELECT RAISE(ABORT, 'held'); END");
        String body = service.submit("/v1/ops/sum", ONES);
        String row = service.submit("/v1/ops/sum", SMALL);
        String inline = service.submit("/v1/ops/sum", SMALL);
        String whole = service.submit("/v1/ops/sum", SMALL);
        Harm.zeroSecondPage(payloadOf(body));
        execute("UPDATE jobs SET details = substr(details, 1, 20) WHERE id = '" + idOf(row) + "'");
        execute(
                "UPDATE bodies SET bytes = CAST(replace(CAST(bytes AS TEXT), '2', '3') AS BLOB) WHERE job = (SELECT seq FROM jobs WHERE id = '"
                        + idOf(inline) + "')");
        try {
            // No job can be claimed, which must not pass unseen.
            await().until(() -> service.metric("warpline_dependency_up", "database") == 0);
        } finally {
            execute("DROP TRIGGER hold");
        }
        assertThat(service.resultOf(whole).data()).isEqualTo("3.0");
        for (String job : List.of(body, row, inline)) {
            service.resultOf(job).assertProblem(500, "internal", "of job " + idOf(job) + " is damaged");
            assertThat(service.stateOf(job)).isEqualTo("failed");
            assertThat(service.log()).contains(idOf(job) + " is damaged");
        }
    }

    @Test
    void aJobWhoseOutcomeIsDamagedCanBeListedAndDeleted() throws Exception {
        String job = service.submit("/v1/ops/sum", SMALL);
        service.resultOf(job).ok();
        execute("UPDATE jobs SET details = substr(details, 1, 20) WHERE id = '" + idOf(job) + "'");
        assertThat(service.get("/v1/jobs")
                        .ok()
                        .json()
                        .at("/jobs/0/error/detail")
                        .asText())
                .contains("damaged");
        service.delete(job).has(204);
        service.get(job).has(404);
    }

    private static Path save(String name) {
        Reply saved = service.put("/v1/tensors/" + name, ONES);
        return folder.resolve("tensors/" + saved.json().get("version").asText() + ".npy");
    }

    private static Reply sumOf(String name) {
        return service.post("/v1/ops/sum", json("{'x': {'tensor': '" + name + "'}}"));
    }

    private static Path payloadOf(String job) throws SQLException {
        return folder.resolve(
                Databases.column(Databases.urlOf(folder), "SELECT payload FROM jobs WHERE id = '" + idOf(job) + "'")
                        .getFirst());
    }

    private static String idOf(String job) {
        return FilenameUtils.getName(job);
    }

    private static void execute(String statement) throws SQLException {
        Databases.execute(Databases.urlOf(folder), statement);
    }
}
