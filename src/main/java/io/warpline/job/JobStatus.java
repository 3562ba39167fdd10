package io.warpline.job;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where an asynchronous job stands.
 *
 * @param operation the {@linkplain LinkedRoutine#label label} of what it runs
 * @param attempts how often a process has taken it up
 * @param error the problem of a job that failed
 */
public record JobStatus(
        String id,
        State state,
        String operation,
        Instant acceptedAt,
        @Nullable Instant endedAt,
        int attempts,
        @Nullable Problem error) {
    public enum State {
        QUEUED,
        RUNNING,
        SUCCEEDED,
        FAILED,
        CANCELLED;

        /** Throws a {@link Problem} if there is none. */
        public static State named(String label) {
            return Names.match("state", label, State.class);
        }

        public String label() {
            return Names.lower(name());
        }

        public boolean hasEnded() {
            return this != QUEUED && this != RUNNING;
        }
    }

    public String location() {
        return "/v1/jobs/" + id;
    }
}
