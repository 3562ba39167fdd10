package io.warpline.http;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Bodies.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.kafka.streams.StreamRig;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Saving and trying streams, for two tenants and with no broker. */
class StreamRoutesIT {
    private static final StreamRig PLANT = new StreamRig(null, null, "plant");

    @AutoClose
    static RunningService service;

    @BeforeAll
    static void start(@TempDir Path pipelines, @TempDir Path streams) throws Exception {
        Files.write(pipelines.resolve("total.json"), json(StreamRig.TOTAL));
        Files.write(
                pipelines.resolve("typed.json"),
                json(
                        StreamRig.TOTAL.replace(
                                "['x', 'total']",
                                "[{'name': 'x', 'dtype': 'int16', 'shape': [2]}, {'name': 'total', 'dtype': 'float32', 'shape': []}]")));
        Files.write(streams.resolve("pre.loaded.stream.json"), PLANT.document());
        service = RunningService.start(
                "256m",
                "WARPLINE_API_KEYS=plant:plant-key,p.ant:other-key,warpline:own-key WARPLINE_PRELOAD_TENANTS=plant WARPLINE_PRELOAD_DIR="
                        + pipelines + "," + streams);
    }

    @Test
    void aStreamIsItsTenantsAlone() {
        assertThat(send("plant", "GET", "", new byte[0])
                        .ok()
                        .json()
                        .at("/streams/0")
                        .toString())
                .contains("\"name\":\"pre.loaded\"", "\"source\":\"plant.in\"", "failing", "KAFKA_BOOTSTRAP_SERVERS");
        assertThat(send("other", "GET", "", new byte[0]).ok().json().get("streams"))
                .isEmpty();
        for (String method : List.of("GET", "DELETE")) {
            send("other", method, "/pre.loaded", new byte[0]).has(404);
        }
        send("other", "POST", "/pre.loaded/try", text("1")).has(404);
        service.get("/v1/streams").has(401);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plant | other.in             | 403 | WARPLINE_KAFKA_STREAM_TOPICS
            plant | plants.in            | 403 | plants.in
            other | plant.in             | 403 | plant.in
            own   | warpline.jobs        | 400 | own
            own   | warpline.dead-letters | 400 | own
            own   | warpline.streams.a.state | 400 | own
            own   | __consumer_offsets   | 400 | own""")
    void topicsAreGuarded(String tenant, String topic, int status, String words) {
        String prefix =
                Map.of("plant", "plant", "other", "p.ant", "own", "warpline").get(tenant);
        for (String end : List.of("#.in", "#.out")) {
            Reply refusal = send(tenant, "PUT", "/guarded", new StreamRig(null, null, prefix).document(end, topic));
            assertThat(refusal.has(status).text()).contains(words);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'total', 'source'   | 'totl', 'source'                           | Did you mean 'total'
            'total', 'source'   | 'prepared:1', 'source'                     | prepared pipeline
            'total', 'source'   | 'total', 'params': {'gian': 2}, 'source'   | Did you mean 'gain'
            'total', 'source'   | 'total', 'params': {'timeout': 2}, 'source' | options
            'total', 'source'   | 'typed', 'source'                          | cannot be the next value
            {'x': {}}           | {}                                         | 'x' of total is not bound
            {'x': {}}           | {'x': {}, 'y': {}}                         | Unknown input
            'next': 'next'      | 'next': 'nxt'                              | Unknown output: 'nxt'
            ['next']            | ['Next']                                   | Unknown output: 'Next'""")
    void mistakesAreNamed(String text, String change, String words) {
        byte[] document = change.contains("typed")
                ? PLANT.document(text, change, "'next': 'next'", "'next': 'x'")
                : PLANT.document(text, change);
        send("plant", "PUT", "/wrong", document).assertProblem(400, "invalid-argument", words);
    }

    @Test
    void typesThatAreKnownAreCheckedAtOnce() {
        String[] typed = {"'total', 'source'", "'typed', 'source'"};
        send(
                        "plant",
                        "PUT",
                        "/wrong",
                        PLANT.document(ArrayUtils.addAll(typed, "{'x': {}}", "{'x': {'dtype': 'int8'}}")))
                .assertProblem(400, "invalid-argument", "declares it as int16");
        send("plant", "PUT", "/wrong", PLANT.document(ArrayUtils.addAll(typed, "'initial': 0", "'initial': [0]")))
                .assertProblem(400, "invalid-argument", "initial value");
        send("plant", "PUT", "/wrong", PLANT.document(ArrayUtils.addAll(typed, "['next']", "['next'], 'when': 'x'")))
                .assertProblem(400, "invalid-argument", "boolean");
    }

    @Test
    void aTrialGivesEachSinksValueOrTheRecordsProblem() {
        byte[] document = json(
                "{'pipeline': 'cumulative_sum', 'source': {'topic': 'plant.in'}, 'inputs': {'x': {'field': '/x', 'dtype': 'float32'}}, 'sinks': [{'topic': 'plant.a', 'copy': {'id': '/id'}}, {'topic': 'plant.b', 'format': 'npy'}]}");
        send("plant", "PUT", "/tried", document).has(201);
        Reply trial = send("plant", "POST", "/tried/try", json("{'x': [1, 2], 'id': 1.10}"))
                .ok();
        assertThat(trial.text())
                .startsWith("{\"sinks\":[{\"topic\":\"plant.a\",\"value\":{\"result\":[1.0,3.0],\"id\":1.10}},");
        assertThat(Base64.getDecoder().decode(trial.json().at("/sinks/1/value").asText()))
                .hasSize(136);
        send("plant", "POST", "/tried/try", json("{'y': 1}")).assertProblem(400, "invalid-argument", "/x");
        send("plant", "POST", "/tried/try", json("{'x': [1e99]}"))
                .assertProblem(400, "invalid-argument", "The input 'x' cannot be read. Value 0");
    }

    private static Reply send(String tenant, String method, String path, byte[] body) {
        return service.send(service.request("/v1/streams" + path)
                .header("Authorization", "Bearer " + tenant + "-key")
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body)));
    }
}
