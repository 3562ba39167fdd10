package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.warpline.job.JobStatus;
import io.warpline.problem.Problem;
import io.warpline.service.BackgroundJob;
import io.warpline.service.JobService;
import io.warpline.service.ResultVisit;
import io.warpline.wire.Format;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.json.StatusDocument;
import java.time.Duration;
import java.util.Optional;

/** Answers for an asynchronous job: with its result, or with a 202. */
final class ResultExchange {
    private static final int ACCEPTED = 202;

    private final Peer peer;
    private final JobService service;
    private final ResultVisit visit;
    private final Exchange exchange;

    ResultExchange(Peer peer, JobService service) {
        this.peer = peer;
        this.service = service;
        this.visit = service.visitResult(peer.tenant());
        this.exchange = new Exchange(peer, visit);
    }

    void get(String id) {
        peer.request.resume();
        exchange.attempt(() -> exchange.await(() -> visit.read(id), this::send));
    }

    /** Answers the request that brought the job. The job is stored, so no trouble of the service's may now pass for a refusal. */
    void acknowledge(JobStatus accepted, Duration patience) {
        peer.response
                .putHeader(ResultHeaders.JOB_ID, accepted.id())
                .putHeader(HttpHeaders.LOCATION, accepted.location());
        if (patience.isZero()) {
            sendAccepted(accepted);
            return;
        }
        peer.call(
                Thread::startVirtualThread,
                () -> service.asyncJobsOf(peer.tenant()).await(accepted.id(), patience),
                status -> exchange.attempt(() -> sendInPlace(status)),
                _ -> sendAccepted(accepted));
    }

    private void sendInPlace(JobStatus status) {
        Problem error = status.error();
        if (error != null) {
            exchange.fail(error);
            return;
        }
        if (status.state() != JobStatus.State.SUCCEEDED) {
            sendAccepted(status);
            return;
        }
        try {
            exchange.await(
                    () -> readIfPossible(status),
                    result -> result.ifPresentOrElse(this::send, () -> sendAccepted(status)));
        } catch (Problem busy) {
            sendAccepted(status);
        }
    }

    private Optional<BackgroundJob.Succeeded> readIfPossible(JobStatus status) {
        try {
            return Optional.of(visit.read(status.id()));
        } catch (Problem busy) {
            return Optional.empty();
        }
    }

    private void send(BackgroundJob.Succeeded result) {
        exchange.attempt(() -> {
            Format format = ResolvedHeaders.replyFormat(peer.header(HttpHeaders.ACCEPT), result.format());
            peer.response.putHeader(
                    ResultHeaders.JOB_ID, result.answer().result().id());
            ResultHeaders.put(peer.response, result.answer());
            Download.send(
                    peer,
                    visit,
                    format.mediaType(),
                    format.bodyOf(result.answer().result()),
                    () -> visit.markDelivered(result.answer().result().id()));
        });
    }

    private void sendAccepted(JobStatus status) {
        exchange.attempt(() -> {
            peer.response.setStatusCode(ACCEPTED).putHeader("Preference-Applied", Preference.ASYNC);
            exchange.answer(StatusDocument.of(status));
        });
    }
}
