package io.warpline.service.background;

import io.warpline.engine.memory.Reservation;
import io.warpline.job.JobStatus;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobTracker;
import io.warpline.service.accounting.JobTrackers;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.PlannedJob;
import io.warpline.service.registry.NameScope;
import io.warpline.service.registry.Registries;
import io.warpline.store.JobIntake;
import io.warpline.store.JobOrder;
import io.warpline.store.Store;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.ResolvedHeaders;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Checks asynchronous jobs as far as can be done without running them, and stores them. */
final class AsyncIntake {
    private static final int MAX_KEY_LENGTH = 1024;

    /** A try fails only if the job's key is taken or one of its versions is swept at that very moment. */
    private static final int MAX_TRIES = 3;

    private final Store store;
    private final Admission admission;
    private final Registries registries;
    private final JobTrackers trackers;
    private final JobRunner runner;

    AsyncIntake(Store store, Admission admission, Registries registries, JobTrackers trackers, JobRunner runner) {
        this.store = store;
        this.admission = admission;
        this.registries = registries;
        this.trackers = trackers;
        this.runner = runner;
    }

    /** Returns the job's status, or that of the earlier job with this key. It blocks. */
    JobStatus accept(JobHeaders headers, MemorySegment body, String keyText, JobTracker tracker, Reservation memory) {
        if (keyText.length() > MAX_KEY_LENGTH) {
            throw Problem.invalid("An Idempotency-Key may have up to %d characters.", MAX_KEY_LENGTH);
        }
        JobIntake.Key key =
                keyText.isEmpty() ? null : new JobIntake.Key(DigestUtils.sha256Hex(keyText), headers.fingerprint(body));
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            Optional<JobStatus> status = Optional.ofNullable(key)
                    .flatMap(known -> earlierJob(tracker.tenant().name(), known))
                    .or(() -> add(headers, body, key, tracker, memory));
            if (status.isPresent()) {
                return status.get();
            }
        }
        throw Problem.of(
                Code.UNAVAILABLE,
                "The job's tensors or pipelines kept being replaced while it was stored. Send it again.");
    }

    private Optional<JobStatus> earlierJob(String tenant, JobIntake.Key key) {
        return store.records().findByKey(tenant, key.name()).map(earlier -> {
            if (!key.fingerprint().equals(earlier.fingerprint())) {
                throw Problem.of(
                        Code.KEY_REUSED,
                        "The Idempotency-Key names job %s, which has another operation, query or body. Give each job a key of its own.",
                        earlier.status().id());
            }
            return earlier.status();
        });
    }

    private Optional<JobStatus> add(
            JobHeaders headers,
            MemorySegment body,
            JobIntake.@Nullable Key key,
            JobTracker tracker,
            Reservation memory) {
        String tenant = tracker.tenant().name();
        NameScope.Present scope = new NameScope.Present(registries, tenant);
        ResolvedHeaders resolved = headers.resolveIn(scope);
        PlannedJob job = admission.planBackground(resolved, resolved.guard(body, memory), scope, tracker, memory);
        job.check();
        trackers.tenants().requireRoomForJobsOf(tenant);
        JobOrder order = StoreRecords.orderOf(headers, scope, tracker.trace());
        Optional<JobStatus> added = store.intake()
                .add(
                        new JobIntake.NewJob(
                                tracker.id(),
                                tenant,
                                tracker.label(),
                                job.options().priority(),
                                order,
                                job.storedResultBytes(),
                                key),
                        body);
        if (added.isPresent()) {
            trackers.countStored(tracker.id(), tenant);
        }
        runner.wake(trackers.tenants().of(tenant));
        return added;
    }
}
