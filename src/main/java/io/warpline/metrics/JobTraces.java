package io.warpline.metrics;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.TraceContext;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobListener;
import io.warpline.service.accounting.JobReport;
import io.warpline.service.accounting.JobSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * Exports a span for each job, with one for each of its phases. They are made once the job has ended, from the times that it has
 * anyway, so no context has to follow it across threads and shared launches.
 *
 * <p>Of a problem they hold only the code, since its detail may quote a tensor's values.
 */
public final class JobTraces implements JobListener, AutoCloseable {
    private static final Duration LAST_EXPORT = Duration.ofSeconds(2);

    /** The standard {@code OTEL_*} variables override these. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "otel.service.name", "warpline",
            "otel.exporter.otlp.protocol", "http/protobuf",
            "otel.metrics.exporter", "none",
            "otel.logs.exporter", "none",
            // A Kafka job's id is its client's text.
            "otel.span.attribute.value.length.limit", "256");

    private static final TextMapGetter<Map<String, String>> HEADERS = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String name) {
            return headers == null ? null : headers.get(name);
        }
    };

    private final OpenTelemetrySdk sdk = AutoConfiguredOpenTelemetrySdk.builder()
            .addPropertiesSupplier(() -> DEFAULTS)
            .disableShutdownHook()
            .build()
            .getOpenTelemetrySdk();

    private final Tracer tracer = sdk.getTracer("io.warpline");

    @Override
    public void jobEnded(JobReport report) {
        JobReport.Ending ending = report.ending();
        Instant end = Instant.now();
        Instant start = end.minusNanos(report.durationNanos());
        Span span = tracer.spanBuilder("job " + ending.operation())
                .setParent(parentOf(report.trace()))
                .setSpanKind(ending.source() == JobSource.KAFKA ? SpanKind.CONSUMER : SpanKind.SERVER)
                .setStartTimestamp(start)
                .startSpan();
        if (!span.isRecording()) {
            return;
        }
        span.setAttribute("warpline.job.id", report.id())
                .setAttribute("warpline.op", ending.operation())
                .setAttribute("warpline.source", ending.source().label())
                .setAttribute("warpline.tenant", ending.tenant())
                .setAttribute("warpline.outcome", ending.outcome().label());
        Problem problem = report.problem();
        if (problem != null) {
            span.setStatus(StatusCode.ERROR)
                    .setAttribute("error.type", problem.code().label());
        }
        Completion completion = report.completion();
        if (completion != null) {
            span.setAttribute("warpline.device", completion.deviceId())
                    .setAttribute("warpline.batch", completion.batchJobs());
            Instant next = addPhase(span, "admit", start, report.admissionNanos(), end);
            next = addPhase(span, "queue", next, completion.queueNanos(), end);
            next = addPhase(span, "upload", next, completion.timings().uploadNanos(), end);
            next = addPhase(span, "compute", next, completion.timings().computeNanos(), end);
            addPhase(span, "download", next, completion.timings().downloadNanos(), end);
        }
        span.end(end);
    }

    @Override
    public void close() {
        sdk.shutdown().join(LAST_EXPORT.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Returns where the next one starts. The parts of a split job overlap, so its phases may not fit one after another. */
    private Instant addPhase(Span job, String name, Instant start, long nanos, Instant jobEnd) {
        Instant fitted = ObjectUtils.min(start, jobEnd.minusNanos(nanos));
        Instant end = fitted.plusNanos(nanos);
        tracer.spanBuilder(name)
                .setParent(Context.root().with(job))
                .setStartTimestamp(fitted)
                .startSpan()
                .end(end);
        return end;
    }

    private static Context parentOf(@Nullable TraceContext trace) {
        return trace == null
                ? Context.root()
                : W3CTraceContextPropagator.getInstance()
                        .extract(
                                Context.root(),
                                Map.of("traceparent", trace.traceparent(), "tracestate", trace.tracestate()),
                                HEADERS);
    }
}
