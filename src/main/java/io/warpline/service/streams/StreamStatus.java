package io.warpline.service.streams;

import io.warpline.problem.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a stream is doing. {@code lag} and {@code keys} are of all replicas together, and null while the brokers do not say. The rest is
 * of this one.
 *
 * @param partitions those that it consumes, of which some may be {@code restoring} their state
 * @param records those that it has committed, with the {@code deadLetters}
 * @param stateBytes what its keys take in memory, of the {@code maxStateBytes} that they may
 * @param problem why it is failing, or else the last reason why it was, or why a record was refused
 */
public record StreamStatus(
        State state,
        @Nullable Long lag,
        @Nullable Long keys,
        int partitions,
        int restoring,
        long records,
        long deadLetters,
        long stateBytes,
        long maxStateBytes,
        @Nullable LastProblem problem) {
    public enum State {
        RUNNING,
        PAUSED,
        FAILING
    }

    public record LastProblem(Problem problem, Instant at) {}
}
