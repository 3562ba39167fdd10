package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Download;
import io.warpline.http.transfer.Exchange;
import io.warpline.http.transfer.Linger;
import io.warpline.http.transfer.Preference;
import io.warpline.http.transfer.ProfiledBody;
import io.warpline.http.transfer.ResultHeaders;
import io.warpline.job.Destination;
import io.warpline.job.JobRequest;
import io.warpline.job.JobResult;
import io.warpline.job.TraceContext;
import io.warpline.service.JobService;
import io.warpline.service.Submission;
import io.warpline.service.admission.Answer;
import io.warpline.service.registry.TensorTable;
import io.warpline.wire.Format;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.Query;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.bytes.ResultBody;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** One request for a job: receive, run, answer. */
final class JobExchange {
    private static final CharSequence RELEASE = HttpHeaders.createOptimized("Warpline-Release");

    /** The answer of a job whose outputs are stored, or lie in shared memory. Each entry can be sent as another job's input. */
    record Receipt(String id, String device, Map<String, Record> outputs) {}

    private record InRegion(String region, long offset, String dtype, List<Long> shape) {
        static InRegion of(Destination.Place place) {
            return new InRegion(
                    place.range().region(),
                    place.range().offset(),
                    place.type().dtype().label(),
                    LongStream.of(place.type().shape().lengths()).boxed().toList());
        }
    }

    private final ClientConnection client;
    private final JobService service;
    private final Submission submission;
    private final Exchange exchange;

    JobExchange(ClientConnection client, JobService service) {
        this.client = client;
        this.service = service;
        this.submission = service.open(client.tenant(), TraceContext.from(client::header));
        this.exchange = new Exchange(client, submission);
    }

    /** {@code operationName} is null for a job document. */
    void begin(@Nullable String operationName) {
        client.response().putHeader(ResultHeaders.JOB_ID, submission.id());
        exchange.attempt(() -> {
            releaseNamedTensors();
            Preference preference = Preference.of(client.request());
            JobHeaders headers = new JobHeaders(
                    operationName,
                    Query.parse(client.request().query()),
                    client.header(HttpHeaders.CONTENT_TYPE),
                    client.header(HttpHeaders.ACCEPT),
                    preference.waitsForKernels());

            if (preference.isAsync()) {
                defer(headers, preference.patience());
            } else {
                ResolvedHeaders resolved = headers.resolveIn(submission::name);
                exchange.receive(body -> run(resolved, body));
            }
        });
    }

    /** It comes first, so that the job can have their memory, and the client can count on it whatever the answer is. */
    private void releaseNamedTensors() {
        for (String header : client.request().headers().getAll(RELEASE)) {
            TensorTable tensors =
                    service.registries().tensorsOf(client.tenant()).table();
            for (String name : StringUtils.split(header, ", \t")) {
                tensors.dropIfKept(name);
            }
        }
    }

    private void run(ResolvedHeaders resolved, MemorySegment body) {
        Format reply = resolved.replyFormat(body);
        // Under load the event loops have no time to fall asleep.
        Linger linger = Linger.HAS_SPARE_CORE && service.hostMemory().jobsInFlight() == 1 ? Linger.of(client) : null;
        if (linger != null) {
            linger.onJob(System.nanoTime());
        }
        Supplier<JobRequest> reader =
                client.isLocal() ? submission.localReaderOf(resolved, body) : submission.readerOf(resolved, body);
        exchange.run(submission, resolved.isQuickToRead(body), reader, answer -> {
            send(answer, reply);
            if (linger != null) {
                linger.onAnswer(System.nanoTime());
            }
        });
    }

    private void send(Answer answer, Format asked) {
        Format format = answer.carriesOutputs() ? asked : Format.JSON;
        if (answer.completion().profile() == null) {
            send(answer, format, null);
        } else {
            exchange.writeProfile(answer, profile -> send(answer, format, format == Format.JSON ? profile : null));
        }
    }

    private void send(Answer answer, Format format, @Nullable MemorySegment profile) {
        ResultHeaders.put(client.response(), answer);
        ResultBody body = answer.carriesOutputs() ? format.bodyOf(answer.result()) : Exchange.bodyOf(receiptOf(answer));
        Download.send(client, submission, format, profile == null ? body : new ProfiledBody(profile, body));
    }

    private static Receipt receiptOf(Answer answer) {
        JobResult result = answer.result();
        Map<String, Record> outputs = new LinkedHashMap<>();
        Stream.<Record>concat(
                        answer.kept().stream().map(TensorResource.TensorEntry::referenceTo),
                        answer.places().stream().map(InRegion::of))
                .forEach(entry -> outputs.put(result.names().get(outputs.size()), entry));
        return new Receipt(result.id(), result.deviceId(), outputs);
    }

    private void defer(JobHeaders headers, Duration patience) {
        String key = client.header("Idempotency-Key");
        // A job that is sent again is known by its key, even if its pipeline is gone.
        if (key.isEmpty()) {
            var _ = headers.resolveIn(submission::name);
        }
        exchange.receive(body -> exchange.await(
                submission.defer(headers, body, key),
                status -> exchange.attempt(() -> {
                    submission.close();
                    new ResultExchange(client, service).acknowledge(status, patience);
                })));
    }
}
