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
    private final ByteSemaphore semaphore;

    StreamedJobs(JobService service, String tenant, long limitBytes) {
        this.service = service;
        this.tenant = tenant;
        this.semaphore = new ByteSemaphore(Math.min(limitBytes, service.backgroundBytes()));
    }

    /** How many may be open at once. */
    public int maxJobs() {
        return service.backgroundJobs();
    }

    public CrashIsolation isolation() {
        return service.isolation;
    }

    /** Whether it is too late to start more. */
    public boolean isEnding() {
        return service.isEnding();
    }

    /** It never fails: a {@link Problem} from {@code headers} is the job's. The caller must close the job. */
    public BackgroundJob open(
            String id,
            Supplier<JobHeaders> headers,
            String encoding,
            byte[] body,
            Instant consumedAt,
            @Nullable TraceContext trace) {
        JobTracker tracker = service.tracker(id, JobSource.KAFKA, tenant, Duration.between(consumedAt, Instant.now()));
        tracker.trace = trace;
        return new BackgroundJob(service, semaphore, tracker, consumedAt, new BackgroundJob.Origin() {
            @Override
            public JobHeaders headers() {
                return headers.get();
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
            public NameScope scope() {
                return new NameScope.Present(service.registries, tenant);
            }
        });
    }
}
