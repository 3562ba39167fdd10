package io.warpline.http.kserve;

import static java.util.Objects.requireNonNull;

import io.vertx.core.http.HttpHeaders;
import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Download;
import io.warpline.http.transfer.Exchange;
import io.warpline.http.transfer.Preference;
import io.warpline.http.transfer.Refusal;
import io.warpline.http.transfer.ResultHeaders;
import io.warpline.job.LinkedRoutine;
import io.warpline.job.TraceContext;
import io.warpline.service.JobService;
import io.warpline.service.Submission;
import io.warpline.service.admission.Answer;
import io.warpline.wire.Format;
import io.warpline.wire.Query;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.kserve.InferenceReply;
import io.warpline.wire.kserve.InferenceRequest;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One inference request of the Open Inference Protocol: receive, run, answer. */
public final class InferenceExchange {
    private static final Pattern PATH = Pattern.compile(ModelResource.MODELS + "([^/]+)(?:/versions/([^/]+))?/infer");
    private static final CharSequence JSON_LENGTH = HttpHeaders.createOptimized("Inference-Header-Content-Length");

    /** Up to this many elements, JSON is measured on the event loop. */
    private static final long MAX_QUICK_ELEMENTS = 1024;

    private final ClientConnection client;
    private final ModelStatistics statistics;
    private final Submission submission;
    private final Exchange exchange;

    /** Set by the thread that reads the body, before the job is queued. */
    private @Nullable InferenceRequest request;

    public InferenceExchange(ClientConnection client, JobService service, ModelStatistics statistics) {
        this.client = client;
        this.statistics = statistics;
        this.submission = service.open(client.tenant(), TraceContext.from(client::header));
        this.exchange = new Exchange(client, submission);
    }

    public void begin(String path) {
        client.response().putHeader(ResultHeaders.JOB_ID, submission.id());
        exchange.attempt(() -> {
            Matcher model = PATH.matcher(path);
            if (!model.matches()) {
                throw Refusal.unknownRoute(path);
            }
            LinkedRoutine linked = submission.name(model.group(1));
            ModelResource.requireVersion(model.group(2));
            submission.addListener(
                    statistics.of(client.tenant(), linked.routine().name()));
            Map<String, String> query = Query.parse(client.request().query());
            String declared = client.header(JSON_LENGTH);
            long jsonBytes = declared.isEmpty() ? 0 : InferenceRequest.count(JSON_LENGTH.toString(), declared);
            exchange.receive(body -> run(linked, query, jsonBytes > 0 ? jsonBytes : body.byteSize(), body));
        });
    }

    private void run(LinkedRoutine linked, Map<String, String> query, long jsonBytes, MemorySegment body) {
        boolean waitsForKernels = Preference.of(client.request()).waitsForKernels();
        exchange.run(
                submission,
                ResolvedHeaders.isQuickToRead(jsonBytes, body.byteSize()),
                () -> {
                    request = new InferenceRequest(linked, query, body, jsonBytes, waitsForKernels);
                    return request.job();
                },
                this::send);
    }

    private void send(Answer answer) {
        if (answer.completion().profile() == null) {
            sendOutputs(answer);
        } else {
            exchange.writeProfile(answer, _ -> sendOutputs(answer));
        }
    }

    private void sendOutputs(Answer answer) {
        InferenceReply reply = requireNonNull(request).reply(ModelResource.VERSION, answer.result());
        ResultHeaders.put(client.response(), answer);
        if (!reply.hasBinary()) {
            Download.send(client, submission, Format.JSON, reply.json());
        } else if (reply.textElements() <= MAX_QUICK_ELEMENTS) {
            sendBinary(reply, reply.measureJson());
        } else {
            exchange.offload(reply::measureJson, jsonBytes -> exchange.attempt(() -> sendBinary(reply, jsonBytes)));
        }
    }

    private void sendBinary(InferenceReply reply, long jsonBytes) {
        client.response().putHeader(JSON_LENGTH, Long.toString(jsonBytes));
        Download.send(client, submission, "application/octet-stream", reply.jsonAndBinary(jsonBytes));
    }
}
