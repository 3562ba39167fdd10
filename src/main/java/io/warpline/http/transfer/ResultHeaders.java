package io.warpline.http.transfer;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.warpline.engine.schedule.Completion;
import io.warpline.service.admission.Answer;
import io.warpline.tensor.Shape;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** The headers that say what a result is, where it ran and how long that took. */
public final class ResultHeaders {
    public static final CharSequence JOB_ID = HttpHeaders.createOptimized("Warpline-Job-Id");
    static final CharSequence DEVICE = HttpHeaders.createOptimized("Warpline-Device");
    static final CharSequence BATCH = HttpHeaders.createOptimized("Warpline-Batch");
    static final CharSequence OUTPUTS = HttpHeaders.createOptimized("Warpline-Outputs");
    static final CharSequence SHAPES = HttpHeaders.createOptimized("Warpline-Shapes");
    static final CharSequence REVISION = HttpHeaders.createOptimized("Warpline-Revision");
    static final CharSequence PROFILE = HttpHeaders.createOptimized("Warpline-Profile");
    static final CharSequence TIMING = HttpHeaders.createOptimized("Server-Timing");

    /** Clients and proxies refuse long headers. */
    private static final int MAX_SHAPES = 16;

    private ResultHeaders() {}

    public static void put(HttpServerResponse response, Answer answer) {
        Completion completion = answer.completion();
        StringBuilder timing = new StringBuilder(96);
        appendMillis(timing.append("queue;dur="), completion.queueNanos());
        appendMillis(timing.append(", upload;dur="), completion.timings().uploadNanos());
        appendMillis(timing.append(", compute;dur="), completion.timings().computeNanos());
        appendMillis(timing.append(", download;dur="), completion.timings().downloadNanos());
        String names = answer.result().namesHeader();
        if (names != null) {
            response.putHeader(OUTPUTS, names);
        }
        Map<String, Shape> shapes = answer.storedShapes();
        if (!shapes.isEmpty()) {
            response.putHeader(
                    SHAPES,
                    shapes.entrySet().stream()
                            .limit(MAX_SHAPES)
                            .map(output -> output.getKey() + "="
                                    + StringUtils.join(output.getValue().lengths(), 'x'))
                            .collect(Collectors.joining(",")));
        }
        if (answer.revision() != null) {
            response.putHeader(REVISION, answer.revision());
        }
        response.putHeader(DEVICE, completion.deviceId())
                .putHeader(BATCH, Integer.toString(completion.batchJobs()))
                .putHeader(TIMING, timing.toString());
    }

    /** To three decimals. A formatter would cost as much as parsing the job. */
    private static void appendMillis(StringBuilder text, long nanos) {
        long micros = nanos / 1000;
        text.append(micros / 1000)
                .append('.')
                .append(micros / 100 % 10)
                .append(micros / 10 % 10)
                .append(micros % 10);
    }
}
