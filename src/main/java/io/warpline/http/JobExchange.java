package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.warpline.service.Answer;
import io.warpline.service.JobService;
import io.warpline.service.Submission;
import io.warpline.wire.Envelope;
import io.warpline.wire.Format;
import io.warpline.wire.Heading;
import io.warpline.wire.JobResult;
import io.warpline.wire.Query;
import io.warpline.wire.ResultBody;
import io.warpline.wire.TraceContext;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request for a job: receive, run, answer. */
final class JobExchange {
    /** The answer of a job that stores its outputs. */
    record Receipt(String id, String device, Map<String, TensorResource.TensorEntry> outputs) {}

    private final Peer peer;
    private final JobService service;
    private final Submission submission;
    private final Exchange exchange;

    JobExchange(Peer peer, JobService service) {
        this.peer = peer;
        this.service = service;
        this.submission = service.open(peer.tenant(), TraceContext.from(peer::header));
        this.exchange = new Exchange(peer, submission);
    }

    /** {@code operationName} is null for a job document. */
    void begin(@Nullable String operationName) {
        peer.response.putHeader(ResultHeaders.JOB_ID, submission.id());
        exchange.attempt(() -> {
            Heading heading = new Heading(
                    operationName,
                    Query.parse(peer.request.query()),
                    peer.header(HttpHeaders.CONTENT_TYPE),
                    peer.header(HttpHeaders.ACCEPT));
            Preference preference = Preference.of(peer.request.headers().getAll(Preference.HEADER));
            if (preference.isAsync()) {
                defer(heading, preference.patience());
            } else {
                Envelope envelope = heading.envelopeIn(submission::name);
                exchange.receive(body -> run(envelope, body));
            }
        });
    }

    private void run(Envelope envelope, MemorySegment body) {
        Format reply = envelope.replyFormat(body);
        exchange.run(
                submission,
                envelope.isQuickToRead(body),
                () -> submission.start(envelope, body),
                answer -> send(answer, reply));
    }

    private void send(Answer answer, Format format) {
        JobResult result = answer.result();
        ResultHeaders.put(peer.response, answer);
        if (answer.kept().isEmpty()) {
            Download.send(peer, submission, format, ResultBody.of(format, result));
            return;
        }
        Map<String, TensorResource.TensorEntry> outputs = new LinkedHashMap<>();
        answer.kept()
                .forEach(kept ->
                        outputs.put(result.names().get(outputs.size()), TensorResource.TensorEntry.referenceTo(kept)));
        exchange.answer(new Receipt(result.id(), result.deviceId(), outputs));
    }

    private void defer(Heading heading, Duration patience) {
        String key = peer.header("Idempotency-Key");
        // A job that is sent again is known by its key, even if its pipeline is gone.
        if (key.isEmpty()) {
            var _ = heading.envelopeIn(submission::name);
        }
        exchange.receive(body -> exchange.await(
                submission.defer(heading, body, key),
                status -> exchange.attempt(() -> {
                    submission.close();
                    new ResultExchange(peer, service).acknowledge(status, patience);
                })));
    }
}
