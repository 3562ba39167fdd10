package io.warpline.service.accounting;

import io.warpline.engine.schedule.Completion;
import io.warpline.job.LinkedRoutine;
import io.warpline.job.TraceContext;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one job's place in the counts, so that every job that is accepted ends exactly once. It belongs to the job's thread, but
 * whichever thread reads the body may name and queue it.
 */
public final class JobTracker {
    private enum Phase {
        NEW,
        ACCEPTED,
        /** Accepted under another tracker, when it was stored. */
        RESUMED,
        ENDED
    }

    private final String id;
    private final Tenant tenant;
    private final @Nullable TraceContext trace;
    private volatile String label = LinkedRoutine.UNLABELLED;
    private final JobSource source;
    private List<JobListener> listeners;
    private final long beganNanos;
    private volatile long admissionNanos;
    private Phase phase = Phase.NEW;

    JobTracker(
            List<JobListener> listeners,
            String id,
            JobSource source,
            Tenant tenant,
            Duration age,
            @Nullable TraceContext trace) {
        this.listeners = listeners;
        this.id = id;
        this.source = source;
        this.tenant = tenant;
        this.trace = trace;
        this.beganNanos = System.nanoTime() - age.toNanos();
    }

    public String id() {
        return id;
    }

    public Tenant tenant() {
        return tenant;
    }

    public @Nullable TraceContext trace() {
        return trace;
    }

    /** What it is counted by. */
    public String label() {
        return label;
    }

    public void setLabel(String label) {
        this.label = label;
    }

    public void accept() {
        if (phase == Phase.NEW) {
            phase = Phase.ACCEPTED;
            tenant.activity().jobAccepted();
            for (JobListener listener : listeners) {
                listener.jobAccepted(source, tenant.label());
            }
        }
    }

    public void addListener(JobListener listener) {
        listeners = Stream.concat(listeners.stream(), Stream.of(listener)).toList();
    }

    void resume() {
        phase = Phase.RESUMED;
    }

    /** Call it just before the engine gets the job. */
    public void markQueued() {
        admissionNanos = System.nanoTime() - beganNanos;
    }

    public void succeed(Completion completion) {
        end(JobReport.Outcome.SUCCEEDED, completion, null);
    }

    public void fail(Problem problem) {
        end(phase == Phase.NEW ? JobReport.Outcome.REJECTED : JobReport.Outcome.FAILED, null, problem);
    }

    /** A job that had not been accepted yet counts as both, so that the sums hold. */
    public void cancel() {
        accept();
        end(JobReport.Outcome.CANCELLED, null, null);
    }

    /** For a job that may run again. If it was resumed, whatever ends it will count it. */
    public void abandon() {
        if (phase == Phase.ACCEPTED) {
            cancel();
        }
    }

    private void end(JobReport.Outcome outcome, @Nullable Completion completion, @Nullable Problem problem) {
        if (phase == Phase.ENDED) {
            return;
        }
        phase = Phase.ENDED;
        JobReport report = new JobReport(
                id,
                new JobReport.Ending(label, source, tenant.label(), outcome),
                System.nanoTime() - beganNanos,
                admissionNanos,
                completion,
                problem,
                trace);
        tenant.activity().jobEnded(report);
        for (JobListener listener : listeners) {
            listener.jobEnded(report);
        }
    }
}
