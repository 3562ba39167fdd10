package io.warpline.service.background;

import io.warpline.job.TraceContext;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobTracker;
import io.warpline.service.accounting.JobTrackers;
import io.warpline.service.admission.CrashIsolation;
import io.warpline.service.registry.NameScope;
import io.warpline.service.registry.Registries;
import io.warpline.wire.Compression;
import io.warpline.wire.JobHeaders;
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes jobs from a source that keeps them itself until they are answered, as Kafka does. */
public final class ConsumedJobs {
    private final SourceContext source;
    private final Registries registries;
    private final JobTrackers trackers;
    private final String tenant;
    private final int maxJobs;

    ConsumedJobs(SourceContext source, Registries registries, JobTrackers trackers, String tenant, int maxJobs) {
        this.source = source;
        this.registries = registries;
        this.trackers = trackers;
        this.tenant = tenant;
        this.maxJobs = maxJobs;
    }

    /** How many may be open at once. */
    public int maxJobs() {
        return maxJobs;
    }

    public CrashIsolation isolation() {
        return source.lifecycle().isolation();
    }

    /** Whether it is too late to start more. */
    public boolean isEnding() {
        return source.lifecycle().isEnding();
    }

    /** It never fails: a {@link Problem} from {@code headers} is the job's. The caller must close the job. */
    public BackgroundJob open(
            String id,
            Supplier<JobHeaders> headers,
            String encoding,
            byte[] body,
            Instant consumedAt,
            @Nullable TraceContext trace) {
        JobTracker tracker = trackers.ofRecord(id, tenant, consumedAt, trace);
        return new BackgroundJob(source, tracker, consumedAt, new BackgroundJob.Origin() {
            @Override
            public JobHeaders headers() {
                return headers.get();
            }

            @Override
            public long bodyBytes() {
                return Compression.named(encoding)
                        .measure(
                                MemorySegment.ofArray(body),
                                source.admission().limits().maxRequestBytes());
            }

            @Override
            public void copyBody(MemorySegment target) {
                Compression.named(encoding).expand(MemorySegment.ofArray(body), target);
            }

            @Override
            public NameScope scope() {
                return new NameScope.Present(registries, tenant);
            }
        });
    }
}
