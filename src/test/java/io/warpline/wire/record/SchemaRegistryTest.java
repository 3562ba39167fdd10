package io.warpline.wire.record;

import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.record.Records.avro;
import static io.warpline.wire.record.Records.describe;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.warpline.problem.Code;
import io.warpline.testing.Bodies;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaRegistryTest {
    /** Without a body, it stalls after its headers. */
    private record Answer(int status, String body) {}

    private static final Answer UNKNOWN = new Answer(404, "{'error_code': 40403}");
    private static final String OLD = "{'type': 'record', 'name': 'R', 'fields': [{'name': 'x', 'type': 'int'}]}";
    private static final String NEW =
            "{'type': 'record', 'name': 'R', 'fields': [{'name': 'id', 'type': 'string'}, {'name': 'x', 'type': 'long'}]}";
    private static final byte[] FIRST = framed(1, avro(OLD, "{'x': 5}"));

    private final Map<String, Answer> answers = new ConcurrentHashMap<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final AtomicLong nanos = new AtomicLong();
    private HttpServer server;
    private SchemaRegistry registry;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/api/", exchange -> {
            String path = exchange.getRequestURI().getRawPath().substring("/api".length());
            requests.add(path + " " + exchange.getRequestHeaders().getFirst("Authorization"));
            Answer answer = answers.getOrDefault(path, UNKNOWN);
            exchange.sendResponseHeaders(answer.status(), 0);
            exchange.getResponseBody().flush();
            if (answer.body() != null) {
                try (exchange) {
                    exchange.getResponseBody().write(Bodies.json(answer.body()));
                }
            }
        });
        server.start();
        registry = connect(Duration.ofMinutes(1));
    }

    @AfterEach
    void stop() {
        registry.close();
        server.stop(0);
    }

    @Test
    void eachRecordIsReadWithItsOwnSchemaWhichIsFetchedOnce() {
        register("/schemas/ids/1", OLD, "");
        register("/schemas/ids/300", NEW, "");
        for (int round = 0; round < 2; round++) {
            assertThat(read(FIRST)).isEqualTo("int32 () [5]");
            assertThat(read(framed(300, avro(NEW, "{'id': 'a', 'x': 6}")))).isEqualTo("int64 () [6]");
        }
        assertThat(requests).containsExactly("/schemas/ids/1 Basic dTpw", "/schemas/ids/300 Basic dTpw");
    }

    @Test
    void referencesAreFollowedOnceEach() {
        String toInner = "{'subject': 'in ner/', 'version': 2}";
        register("/subjects/in%20ner%2F/versions/2", "{'type': 'fixed', 'name': 'Inner', 'size': 1}", "");
        register(
                "/subjects/middle/versions/1",
                "{'type': 'record', 'name': 'Middle', 'fields': [{'name': 'a', 'type': 'Inner'}]}",
                toInner);
        register(
                "/schemas/ids/1",
                "{'type': 'record', 'name': 'R', 'fields': [{'name': 'm', 'type': 'Middle'}, {'name': 'x', 'type': 'int'}]}",
                "{'subject': 'middle', 'version': 1}, " + toInner);
        assertThat(read(framed(1, new byte[] {9, 10}))).isEqualTo("int32 () [5]");
        assertThat(requests).hasSize(3);
    }

    @Test
    void referencesHaveALimit() {
        for (int version = 0; version <= SchemaRegistry.MAX_REFERENCES; version++) {
            register(
                    version == 0 ? "/schemas/ids/1" : "/subjects/s/versions/" + version,
                    OLD,
                    "{'subject': 's', 'version': " + (version + 1) + "}");
        }
        assertProblem(() -> read(FIRST), Code.INVALID_ARGUMENT, "up to 64 others");
    }

    @Test
    void aValueThatIsOnlyBytesHasNoLength() {
        register("/schemas/ids/1", "'bytes'", "");
        assertThat(describe(reader("'dtype': 'int8'"), framed(1, new byte[] {4, 5, 6})))
                .isEqualTo("int8 (3,) [4, 5, 6]");
    }

    @Test
    void anUnknownIdIsTheRecordsFaultAndIsAskedForAgainSoon() {
        assertProblem(() -> read(FIRST), Code.INVALID_ARGUMENT, "schema 1", "does not have");
        register("/schemas/ids/1", OLD, "");
        assertProblem(() -> read(FIRST), Code.INVALID_ARGUMENT, "does not have");
        nanos.addAndGet(SchemaRegistry.REFUSAL_TIME.toNanos());
        assertThat(read(FIRST)).isEqualTo("int32 () [5]");
        answers.put("/schemas/ids/2", new Answer(404, ""));
        assertProblem(() -> read(framed(2, new byte[1])), Code.INVALID_ARGUMENT, "does not have");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        200 | {'schemaType': 'PROTOBUF', 'schema': ''} | INVALID_ARGUMENT | only Avro
        200 | {'schema': '{'}                          | INVALID_ARGUMENT | not valid
        200 | <html>                                   | UNAVAILABLE      | as a registry does
        404 | {'error_code': 404}                      | UNAVAILABLE      | as a registry does
        401 | ``                                       | UNAVAILABLE      | _USER
        403 | ``                                       | UNAVAILABLE      | _USER
        500 | ``                                       | UNAVAILABLE      | answered 500
        """)
    void anAnswerIsTheRecordsFaultOrAnOutage(int status, String body, Code code, String words) {
        answers.put("/schemas/ids/1", new Answer(status, body));
        assertProblem(() -> read(FIRST), code, words);
    }

    @Test
    void anAnswerHasALimit() {
        register("/schemas/ids/1", " ".repeat(RegistryClient.MAX_ANSWER_BYTES) + OLD, "");
        assertProblem(() -> read(FIRST), Code.TOO_LARGE, "schema 1");
    }

    @Test
    void aStalledAnswerIsAnOutage() {
        answers.put("/schemas/ids/1", new Answer(200, null));
        registry.close();
        registry = connect(Duration.ofMillis(100));
        assertProblem(() -> read(FIRST), Code.UNAVAILABLE, "in time");
    }

    @Test
    void anOutageIsNotRememberedAndSparesKnownSchemas() {
        answers.put("/schemas/ids/1", new Answer(503, ""));
        assertProblem(() -> read(FIRST), Code.UNAVAILABLE);
        register("/schemas/ids/1", OLD, "");
        assertThat(read(FIRST)).isEqualTo("int32 () [5]");
        server.stop(0);
        assertThat(read(FIRST)).isEqualTo("int32 () [5]");
        assertProblem(() -> read(framed(2, new byte[1])), Code.UNAVAILABLE, "connection failed");
    }

    @Test
    void aRecordWithoutAFrameIsMalformed() {
        assertProblem(() -> read(Bodies.json("{'x': 5}")), Code.MALFORMED, "zero byte");
        assertProblem(() -> read(new byte[3]), Code.MALFORMED, "zero byte");
        assertThat(requests).isEmpty();
    }

    private SchemaRegistry connect(Duration timeout) {
        URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/api/");
        return new SchemaRegistry(new RegistryClient(url, "u", "p"), timeout, nanos::get);
    }

    private void register(String path, String schema, String references) {
        answers.put(
                path,
                new Answer(
                        200, "{'schema': '" + schema.replace("'", "\\'") + "', 'references': [" + references + "]}"));
    }

    private String read(byte[] value) {
        return describe(reader("'field': '/x'"), value);
    }

    private RecordReader reader(String input) {
        return RecordReader.of(Records.stream("'format': 'avro'", "'x': {" + input + "}", ""), List.of(), registry);
    }

    private static byte[] framed(int id, byte[] value) {
        return Bodies.join(ByteBuffer.allocate(5).put((byte) 0).putInt(id).array(), value);
    }
}
