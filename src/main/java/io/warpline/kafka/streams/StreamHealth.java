package io.warpline.kafka.streams;

import io.warpline.device.Budget;
import io.warpline.engine.schedule.Failures;
import io.warpline.problem.Causes;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.problem.RepeatFilter;
import io.warpline.service.streams.StreamStatus;
import io.warpline.store.StreamRows;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** How one stream has fared in this process. Any thread may use it. */
final class StreamHealth {
    private static final Logger LOG = Logger.getLogger(StreamHealth.class);
    private static final RepeatFilter REPEATS = new RepeatFilter();

    /** What can stop a stream. Each is cleared by its own success. */
    enum Part {
        /** Asking the brokers about it. */
        BROKERS,
        /** Consuming, running and writing its records. */
        RECORDS
    }

    private final String label;
    private final Map<Part, StreamStatus.LastProblem> failures = new ConcurrentHashMap<>();
    final AtomicLong records = new AtomicLong();
    final AtomicLong deadLetters = new AtomicLong();
    volatile int partitions;
    volatile int restoring;
    private volatile StreamStatus.@Nullable LastProblem last;

    StreamHealth(StreamRows.Key key) {
        this.label = "The stream '" + key.name() + "' of the tenant " + Problem.quote(key.tenant());
    }

    void fail(Part part, Throwable failure) {
        Problem problem = problemOf(failure);
        failures.put(part, note(problem));
        if (REPEATS.isNew(label + problem.detail())) {
            LOG.warnf("%s is failing. %s", label, problem.detail());
        }
    }

    void recover(Part part) {
        if (failures.remove(part) != null && failures.isEmpty()) {
            LOG.infof("%s has recovered.", label);
        }
    }

    /** Of one that does not stop the stream. */
    StreamStatus.LastProblem note(Problem problem) {
        StreamStatus.LastProblem noted = new StreamStatus.LastProblem(problem, Instant.now());
        last = noted;
        return noted;
    }

    StreamStatus status(boolean isPaused, StreamTopics.@Nullable Progress progress, Budget state) {
        StreamStatus.LastProblem failure =
                Optional.ofNullable(failures.get(Part.BROKERS)).orElse(failures.get(Part.RECORDS));
        return new StreamStatus(
                isPaused
                        ? StreamStatus.State.PAUSED
                        : failure == null ? StreamStatus.State.RUNNING : StreamStatus.State.FAILING,
                progress == null ? null : progress.lag(),
                progress == null ? null : progress.keys(),
                partitions,
                restoring,
                records.get(),
                deadLetters.get(),
                state.used(),
                state.limit(),
                failure == null ? last : failure);
    }

    private static Problem problemOf(Throwable failure) {
        Problem problem = ExceptionUtils.throwableOfType(failure, Problem.class);
        if (problem != null) {
            return problem;
        }
        return failure instanceof KafkaException
                ? Problem.of(Code.UNAVAILABLE, "Kafka: %s", Causes.reasonOf(failure))
                : Failures.problemOf(failure);
    }
}
