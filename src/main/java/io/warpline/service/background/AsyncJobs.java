package io.warpline.service.background;

import io.warpline.engine.memory.Reservation;
import io.warpline.job.JobStatus;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobTrackers;
import io.warpline.store.JobRecords;
import io.warpline.store.Outcome;
import io.warpline.wire.npy.NpyFiles;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What one tenant can ask about its asynchronous jobs. Every method blocks. */
public final class AsyncJobs {
    /** A longer wait is cut to this. */
    public static final Duration MAX_WAIT = Duration.ofMinutes(5);

    private static final Pattern ID = Pattern.compile("[\\w-]{1,100}");

    /** {@code next} is where the next page begins, if there is one. */
    public record Page(List<JobStatus> jobs, @Nullable Long next) {}

    private final JobTrackers trackers;
    private final JobRunner runner;
    private final JobWaits waits;
    private final JobRecords records;
    private final String tenant;

    AsyncJobs(JobRecords records, JobTrackers trackers, JobRunner runner, JobWaits waits, String tenant) {
        this.trackers = trackers;
        this.runner = runner;
        this.waits = waits;
        this.records = records;
        this.tenant = tenant;
    }

    /** The job's status once it has ended, or after {@code wait}. */
    public JobStatus await(String id, Duration wait) {
        Supplier<JobStatus> look = () -> found(id, records::find).status();
        JobStatus status = wait.isPositive()
                ? waits.await(
                        id, trackers.tenants().of(tenant).waits(), wait.compareTo(MAX_WAIT) < 0 ? wait : MAX_WAIT, look)
                : look.get();
        if (status.error() != null) {
            // The status is all there is to a failure.
            markFetched(id);
        }
        return status;
    }

    /** The newest first. */
    public Page list(Set<JobStatus.State> states, long from, int limit) {
        List<JobRecords.JobRecord> jobs = records.list(tenant, states, from, limit + 1);
        return new Page(
                jobs.stream().limit(limit).map(JobRecords.JobRecord::status).toList(),
                jobs.size() > limit ? Long.valueOf(jobs.get(limit - 1).seq()) : null);
    }

    /** Cancels a job that has not ended, or forgets one that has. */
    public void remove(String id) {
        JobStatus before = found(id, records::remove).status();
        if (!before.state().hasEnded()) {
            runner.cancel(id);
            // Otherwise the process that claimed it counts it.
            if (before.state() == JobStatus.State.QUEUED || trackers.isCountedWhenStored(id)) {
                trackers.ofStored(id, tenant, before.operation(), before.acceptedAt(), null)
                        .cancel();
            }
            waits.ended(id);
        }
    }

    /** PostgreSQL refuses some text outright. */
    static boolean couldBeId(String text) {
        return ID.matcher(text).matches();
    }

    /** Loads the outputs into {@code memory}, or throws the job's problem. */
    public BackgroundJob.Succeeded result(String id, Reservation memory) {
        JobRecords.JobRecord job = found(id, records::findWithOutputs);
        Outcome outcome = job.outcome();
        if (outcome == null) {
            throw Problem.of(
                    Code.CONFLICT,
                    "The job is still %s. Wait for it with GET %s?wait=60.",
                    job.status().state().label(),
                    job.status().location());
        }
        Outcome.Success success = outcome.success();
        if (success == null) {
            markFetched(id);
            throw Objects.requireNonNullElseGet(
                    job.status().error(), () -> Problem.of(Code.CONFLICT, "The job was cancelled, and has no result."));
        }
        MemorySegment files = memory.allocate(job.payload().sizeBytes());
        if (!records.readOutputs(tenant, job, files)) {
            throw unknown(id);
        }
        return StoreRecords.endOf(id, success, NpyFiles.read(files, memory));
    }

    /** Lets the job give way to newer results. It does not block. */
    public void markFetched(String id) {
        Thread.startVirtualThread(() -> records.markFetched(id));
    }

    private JobRecords.JobRecord found(String id, BiFunction<String, String, Optional<JobRecords.JobRecord>> lookUp) {
        return (couldBeId(id) ? lookUp.apply(tenant, id) : Optional.<JobRecords.JobRecord>empty())
                .orElseThrow(() -> unknown(id));
    }

    private static Problem unknown(String id) {
        return Problem.of(
                Code.NOT_FOUND,
                "There is no job %s. Only asynchronous jobs are kept, until they are deleted or expire.",
                Problem.quote(id));
    }
}
