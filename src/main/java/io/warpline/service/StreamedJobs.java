package io.warpline.service;

import io.warpline.job.TraceContext;
import io.warpline.problem.Problem;
import io.warpline.wire.Compression;
import io.warpline.wire.JobHeaders;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes jobs from a source that keeps them itself until they are answered, as Kafka does. */
public final class StreamedJobs {
    private final JobService service;
    private final String tenant;
    private final Allowance allowance;

    StreamedJobs(JobService service, String tenant, long limitBytes) {
        this.service = service;
        this.tenant = tenant;
        this.allowance = new Allowance(Math.min(limitBytes, service.backgroundBytes()));
    }

    /** How many may be open at once. */
    public int maxJobs() {
        return service.backgroundJobs();
    }

    public Solitude solitude() {
        return service.solitude;
    }

    /** Whether it is too late to start more. */
    public boolean isEnding() {
        return service.isEnding();
    }

    /** It never fails: a {@link Problem} from {@code heading} is the job's. The caller must close the job. */
    public BackgroundJob open(
            String id,
            Supplier<JobHeaders> heading,
            String encoding,
            byte[] body,
            Instant consumedAt,
            @Nullable TraceContext trace) {
        JobTally tally = service.tally(id, JobSource.KAFKA, tenant, Duration.between(consumedAt, Instant.now()));
        tally.trace = trace;
        return new BackgroundJob(service, allowance, tally, consumedAt, new BackgroundJob.Origin() {
            @Override
            public JobHeaders heading() {
                return heading.get();
            }

            @Override
            public long bodyBytes() {
                return Compression.named(encoding)
                        .measure(MemorySegment.ofArray(body), service.limits.maxRequestBytes());
            }

            @Override
            public void copyBody(MemorySegment target) {
                Compression.named(encoding).expand(MemorySegment.ofArray(body), target);
            }

            @Override
            public Scope scope() {
                return new Scope.Present(service.shelves, tenant);
            }
        });
    }
}
