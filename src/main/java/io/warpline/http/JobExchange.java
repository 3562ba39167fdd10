package io.warpline.http;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.http.HttpHeaders;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import io.warpline.service.JobSource;
import io.warpline.service.Submission;
import io.warpline.wire.Envelope;
import io.warpline.wire.Format;
import io.warpline.wire.JobResult;
import io.warpline.wire.ResultBody;
import io.warpline.wire.Target;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One request for a job: receive, run, answer. */
final class JobExchange {
    /** The answer of a job that stores its outputs. */
    record Receipt(String id, String device, Map<String, TensorResource.TensorEntry> outputs) {}

    private final Peer peer;
    private final Submission submission;
    private final Exchange exchange;

    JobExchange(Peer peer, JobService service) {
        this.peer = peer;
        this.submission = service.open(JobSource.HTTP, JobService.DEFAULT_TENANT);
        this.exchange = new Exchange(peer, submission);
    }

    /** {@code operationName} is null for a job document. */
    void begin(@Nullable String operationName) {
        peer.response.putHeader(ResultHeaders.JOB_ID, submission.id());
        exchange.attempt(() -> {
            Target target = operationName == null ? null : submission.name(operationName);
            Envelope envelope = new Envelope(
                    target, arguments(), peer.header(HttpHeaders.CONTENT_TYPE), peer.header(HttpHeaders.ACCEPT));
            exchange.receive(body -> run(envelope, body));
        });
    }

    private void run(Envelope envelope, MemorySegment body) {
        Format reply = envelope.replyFormat(body);
        Consumer<Submission.Started> await = job -> submission.await(
                job, peer.eventLoop(), answer -> exchange.attempt(() -> send(answer, reply)), exchange::fail);
        if (envelope.isQuickToRead(body)) {
            await.accept(submission.start(envelope, body));
        } else {
            exchange.offload(() -> submission.start(envelope, body), await);
        }
    }

    private void send(Submission.Answer answer, Format format) {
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

    /** A repeated name is a list, as HTTP libraries write one: {@code axis=0&axis=2}. */
    private Map<String, String> arguments() {
        String query = peer.request.query();
        if (query == null) {
            return Map.of();
        }
        Map<String, String> arguments = new HashMap<>();
        try {
            new QueryStringDecoder(query, false)
                    .parameters()
                    .forEach((name, values) -> arguments.merge(
                            Names.lower(name), String.join(",", values), (first, second) -> first + "," + second));
        } catch (IllegalArgumentException e) {
            throw Problem.malformed("The query %s has a broken percent escape.", Problem.quote(query));
        }
        return arguments;
    }
}
