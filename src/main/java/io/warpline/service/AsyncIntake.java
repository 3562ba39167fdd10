package io.warpline.service;

import io.warpline.engine.memory.Reservation;
import io.warpline.job.JobRequest;
import io.warpline.job.JobStatus;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.JobIntake;
import io.warpline.store.JobOrder;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.JobReader;
import io.warpline.wire.ResolvedHeaders;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Checks one asynchronous job as far as can be done without running it, and stores it. */
record AsyncIntake(JobService service, String id, String tenant, Reservation memory, JobTracker tracker) {
    private static final int MAX_KEY_LENGTH = 1024;

    /** A try fails only if the job's key is taken or one of its versions is swept at that very moment. */
    private static final int MAX_TRIES = 3;

    /** Returns the job's status, or that of the earlier job with this key. It blocks. */
    JobStatus accept(JobHeaders headers, MemorySegment body, String keyText) {
        if (keyText.length() > MAX_KEY_LENGTH) {
            throw Problem.invalid("An Idempotency-Key may have up to %d characters.", MAX_KEY_LENGTH);
        }
        JobIntake.Key key =
                keyText.isEmpty() ? null : new JobIntake.Key(DigestUtils.sha256Hex(keyText), headers.fingerprint(body));
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            Optional<JobStatus> status =
                    Optional.ofNullable(key).flatMap(this::earlierJob).or(() -> add(headers, body, key));
            if (status.isPresent()) {
                return status.get();
            }
        }
        throw Problem.of(
                Code.UNAVAILABLE,
                "The job's tensors or pipelines kept being replaced while it was stored. Send it again.");
    }

    private Optional<JobStatus> earlierJob(JobIntake.Key key) {
        return service.store.records().findByKey(tenant, key.name()).map(earlier -> {
            if (!key.fingerprint().equals(earlier.fingerprint())) {
                throw Problem.of(
                        Code.KEY_REUSED,
                        "The Idempotency-Key names job %s, which has another operation, query or body. Give each job a key of its own.",
                        earlier.status().id());
            }
            return earlier.status();
        });
    }

    private Optional<JobStatus> add(JobHeaders headers, MemorySegment body, JobIntake.@Nullable Key key) {
        NameScope.Present scope = new NameScope.Present(service.registries, tenant);
        ResolvedHeaders resolved = headers.resolveIn(scope);
        JobRequest request = JobReader.read(resolved, resolved.guard(body, memory), scope);
        tracker.label = request.linked().label();
        PlannedJob job = new PlannedJob(service, tenant, memory, request, name -> scope.tensor(name, memory));
        job.refuseKeeping();
        job.check();
        service.tenants.requireRoomForJobsOf(tenant);
        JobOrder order = StoreRecords.orderOf(headers, scope, tracker.trace);
        Optional<JobStatus> added = service.store
                .intake()
                .add(
                        new JobIntake.NewJob(
                                id,
                                tenant,
                                request.linked().label(),
                                job.options.priority(),
                                order,
                                job.storedResultBytes(),
                                key),
                        body);
        if (added.isPresent() && service.isCountedWhenStored(id)) {
            // The request's own tracker belongs to its event loop, and ends with it.
            service.tracker(id, JobSource.HTTP, tenant, Duration.ZERO).accept();
        }
        service.runner.wake(service.tenants.of(tenant));
        return added;
    }
}
