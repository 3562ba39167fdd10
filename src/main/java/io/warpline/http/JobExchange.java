package io.warpline.http;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.http.HttpHeaders;
import io.warpline.engine.Lease;
import io.warpline.ops.Operation;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import io.warpline.service.JobSource;
import io.warpline.service.Submission;
import io.warpline.wire.Envelope;
import io.warpline.wire.Format;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One request for a job: receive, run, answer. All of it happens on the connection's event loop, but for {@link #offload}. */
final class JobExchange {
    final Peer peer;
    final Submission submission;
    final long maxRequestBytes;

    JobExchange(Peer peer, JobService service) {
        this.peer = peer;
        this.submission = service.open(JobSource.HTTP, JobService.DEFAULT_TENANT);
        this.maxRequestBytes = service.limits().maxRequestBytes();
    }

    /** {@code operationName} is null for a job document. */
    void begin(@Nullable String operationName) {
        peer.response.closeHandler(_ -> {
            peer.stopWatching();
            // Once the head is out, the download lets go of the memory, when the socket has.
            if (!peer.response.headWritten()) {
                submission.close();
            }
        });
        attempt(() -> {
            Operation operation = operationName == null ? null : submission.name(operationName);
            requirePlainBody();
            Envelope envelope = new Envelope(
                    operation, arguments(), peer.header(HttpHeaders.CONTENT_TYPE), peer.header(HttpHeaders.ACCEPT));
            new Upload(this, body -> run(envelope, body)).begin();
        });
    }

    /** Runs a step, unless the job is over. Whatever it throws becomes the answer. */
    void attempt(Runnable step) {
        if (submission.isClosed()) {
            return;
        }
        try {
            step.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    /** Does slow work on a worker, with the job's memory held, then goes on here, even if the job is over by then. */
    <T> void offload(Callable<T> work, Consumer<T> then) {
        Lease held = submission.hold();
        var _ = peer.routing.vertx().executeBlocking(work, false).onComplete(done -> {
            try (held) {
                if (done.failed()) {
                    fail(done.cause());
                } else {
                    then.accept(done.result());
                }
            }
        });
    }

    void fail(Throwable failure) {
        if (!submission.isClosed()) {
            peer.response.putHeader(ResultHeaders.JOB_ID, submission.id());
            Refusal.send(peer, submission.fail(failure));
        }
    }

    private void run(Envelope envelope, MemorySegment body) {
        Format reply = envelope.replyFormat(body);
        Consumer<Submission.Started> await = job -> submission.await(
                job,
                peer.eventLoop(),
                answer -> attempt(() -> Download.send(peer, submission, answer, reply)),
                this::fail);
        if (envelope.isQuickToRead(body)) {
            await.accept(submission.start(envelope, body));
        } else {
            offload(() -> submission.start(envelope, body), await);
        }
    }

    private void requirePlainBody() {
        String encoding = peer.header(HttpHeaders.CONTENT_ENCODING);
        if (!encoding.isEmpty() && !encoding.equalsIgnoreCase("identity")) {
            throw Problem.of(
                    Code.UNSUPPORTED_FORMAT,
                    "The content encoding %s is not supported. To compress, use numpy.savez_compressed.",
                    Problem.quote(encoding));
        }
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
