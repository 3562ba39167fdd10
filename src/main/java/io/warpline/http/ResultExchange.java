package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Download;
import io.warpline.http.transfer.Exchange;
import io.warpline.http.transfer.Preference;
import io.warpline.http.transfer.ResultHeaders;
import io.warpline.job.JobStatus;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import io.warpline.service.ResultRequest;
import io.warpline.service.background.BackgroundJob;
import io.warpline.wire.Format;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.json.StatusDocument;
import java.time.Duration;
import java.util.Optional;

/** Answers for an asynchronous job: with its result, or with a 202. */
final class ResultExchange {
    private static final int ACCEPTED = 202;

    private final ClientConnection client;
    private final JobService service;
    private final ResultRequest request;
    private final Exchange exchange;

    ResultExchange(ClientConnection client, JobService service) {
        this.client = client;
        this.service = service;
        this.request = service.openResultRequest(client.tenant());
        this.exchange = new Exchange(client, request);
    }

    void get(String id) {
        client.request().resume();
        exchange.attempt(() -> exchange.await(() -> request.read(id), this::send));
    }

    /** Answers the request that brought the job. The job is stored, so no trouble of the service's may now pass for a refusal. */
    void acknowledge(JobStatus accepted, Duration patience) {
        client.response()
                .putHeader(ResultHeaders.JOB_ID, accepted.id())
                .putHeader(HttpHeaders.LOCATION, accepted.location());
        if (patience.isZero()) {
            sendAccepted(accepted);
            return;
        }
        client.call(
                Thread::startVirtualThread,
                () -> service.asyncJobsOf(client.tenant()).await(accepted.id(), patience),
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
            return Optional.of(request.read(status.id()));
        } catch (Problem busy) {
            return Optional.empty();
        }
    }

    private void send(BackgroundJob.Succeeded result) {
        exchange.attempt(() -> {
            Format format = ResolvedHeaders.replyFormat(client.header(HttpHeaders.ACCEPT), result.format());
            client.response()
                    .putHeader(ResultHeaders.JOB_ID, result.answer().result().id());
            ResultHeaders.put(client.response(), result.answer());
            Download.send(
                    client,
                    request,
                    format.mediaType(),
                    format.bodyOf(result.answer().result()),
                    () -> request.markDelivered(result.answer().result().id()));
        });
    }

    private void sendAccepted(JobStatus status) {
        exchange.attempt(() -> {
            client.response().setStatusCode(ACCEPTED).putHeader("Preference-Applied", Preference.ASYNC);
            exchange.answer(StatusDocument.of(status));
        });
    }
}
