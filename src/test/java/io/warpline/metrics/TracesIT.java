package io.warpline.metrics;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import io.warpline.testing.Broker;
import io.warpline.testing.Endpoint;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a collector and a reader of JSON logs get. */
class TracesIT {
    private static final String KEY = "Bearer hidden-key";
    private static final String PARENT = "00f067aa0ba902b7";
    private static final byte[] GOOD = json("{'x': [424242, 1]}");

    private final List<Span> spans = new CopyOnWriteArrayList<>();

    @Test
    void everyDoorContinuesItsTraceAndNothingHoldsDataOrKeys() throws Exception {
        try (Endpoint collector = new Endpoint(this::collect);
                Broker broker = new Broker();
                RunningService service = RunningService.start(
                        "256m",
                        broker.prepare("traced", 1) + " OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.url
                                + " OTEL_BSP_SCHEDULE_DELAY=600000 OTEL_BSP_MAX_EXPORT_BATCH_SIZE=20"
                                + " WARPLINE_JSON_LOGS=true WARPLINE_API_KEYS=north:hidden-key")) {
            Reply reply = service.post(
                            "/v1/ops/sum",
                            GOOD,
                            "Authorization",
                            KEY,
                            "traceparent",
                            traceparent(1),
                            "tracestate",
                            "a=b")
                    .ok();
            service.post(
                            "/v1/ops/sum",
                            GOOD,
                            "Authorization",
                            KEY,
                            "traceparent",
                            traceparent(2),
                            "Prefer",
                            "respond-async, wait=200")
                    .ok();
            service.post(
                            "/v2/models/sum/infer",
                            json("{'inputs': [{'name': 'x', 'datatype': 'FP64', 'shape': [], 'data': [424242]}]}"),
                            "Authorization",
                            KEY,
                            "traceparent",
                            traceparent(3))
                    .ok();
            broker.send("traced.jobs", "k", GOOD, "op", "sum", "traceparent", traceparent(4));
            service.post(
                            "/v1/ops/sum",
                            json("{'x': {'dtype': 'int8', 'data': [424242]}}"),
                            "Authorization",
                            KEY,
                            "traceparent",
                            traceparent(5))
                    .assertProblem(400, "invalid-argument", "424242");
            service.post(
                            "/v1/ops/sum",
                            GOOD,
                            "Authorization",
                            KEY,
                            "traceparent",
                            traceparent(6).replaceAll("01$", "00"))
                    .ok();
            service.post("/v1/ops/abs", GOOD, "Authorization", KEY, "traceparent", "broken")
                    .ok();
            service.post("/v1/ops/sum", GOOD, "Authorization", KEY + "s").has(401);
            await().atMost(Server.PATIENCE)
                    .until(() -> service.metric("warpline_jobs_total", "kafka", "succeeded") == 1);

            // A full batch has loaded the exporter's classes, for which the stop leaves a busy machine no time.
            await().until(() -> spans.size() == 20);

            // Only the last export, at the stop, can bring the rest.
            service.terminate();
            assertThat(service.exitCode()).isZero();
            IntStream.rangeClosed(1, 4).forEach(this::assertPhases);
            assertThat(jobOf(1).getTraceState()).isEqualTo("a=b");
            assertThat(jobOf(1).toString()).contains(reply.headers.get("warpline-job-id"), "north");
            assertThat(jobOf(4).getKind()).isEqualTo(Span.SpanKind.SPAN_KIND_CONSUMER);
            assertThat(jobOf(5).getStatus().getCode()).isEqualTo(Status.StatusCode.STATUS_CODE_ERROR);
            assertThat(jobOf(5).toString()).contains("invalid-argument");
            assertThat(spans).noneMatch(span -> hex(span.getTraceId()).equals(traceId(6)));
            assertThat(spans)
                    .anyMatch(span -> span.getName().equals("job abs")
                            && span.getParentSpanId().isEmpty());
            assertThat(spans.stream()
                            .map(span -> span.toBuilder()
                                    .clearStartTimeUnixNano()
                                    .clearEndTimeUnixNano()
                                    .toString()))
                    .noneMatch(text -> text.contains("424242") || text.contains("hidden"));

            // The JVM's own warnings go to the standard error.
            for (String line : service.log()
                    .lines()
                    .filter(line -> !line.startsWith("WARNING: "))
                    .toList()) {
                ObjectNode record = new ObjectMapper().readValue(line, ObjectNode.class);
                assertThat(record.fieldNames()).toIterable().contains("timestamp", "level", "message");
                assertThat(record.without("timestamp").toString()).doesNotContain("424242", "hidden");
            }
        }
    }

    private void assertPhases(int trace) {
        Span job = jobOf(trace);
        assertThat(job.getName()).isEqualTo("job sum");
        assertThat(spans.stream().filter(span -> span.getParentSpanId().equals(job.getSpanId())))
                .allMatch(span -> span.getTraceId().equals(job.getTraceId())
                        && job.getStartTimeUnixNano() <= span.getStartTimeUnixNano()
                        && span.getStartTimeUnixNano() < span.getEndTimeUnixNano()
                        && span.getEndTimeUnixNano() <= job.getEndTimeUnixNano())
                .extracting(Span::getName)
                .containsExactly("admit", "queue", "upload", "compute", "download");
    }

    private Span jobOf(int trace) {
        List<Span> found = spans.stream()
                .filter(span -> hex(span.getTraceId()).equals(traceId(trace))
                        && hex(span.getParentSpanId()).equals(PARENT))
                .toList();
        assertThat(found).hasSize(1);
        return found.getFirst();
    }

    private String collect(String path, byte[] body) {
        assertThat(path).isEqualTo("/v1/traces");
        try {
            ExportTraceServiceRequest.parseFrom(body).getResourceSpansList().stream()
                    .flatMap(resource -> resource.getScopeSpansList().stream())
                    .forEach(scope -> spans.addAll(scope.getSpansList()));
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
        return "";
    }

    private static String traceparent(int trace) {
        return "00-" + traceId(trace) + "-" + PARENT + "-01";
    }

    private static String traceId(int trace) {
        return "%032x".formatted(trace);
    }

    private static String hex(ByteString id) {
        return HexFormat.of().formatHex(id.toByteArray());
    }
}
