package io.warpline.service.admission;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Lets a job that may have killed a process run with no other, so that the next crash has one suspect. Asynchronous and Kafka jobs
 * wait for it. Synchronous jobs cannot wait, so they go on, and are refused only while another crash would fail the suspect.
 */
public final class CrashIsolation {
    /** A job that was running alone at this many crashes fails. */
    public static final int MAX_CRASHES = 2;

    private static final int EVERYONE = Integer.MAX_VALUE;

    private final Semaphore places = new Semaphore(EVERYONE, true);
    private final BooleanSupplier isEnding;
    private volatile boolean refusesOthers;

    CrashIsolation(BooleanSupplier isEnding) {
        this.isEnding = isEnding;
    }

    /** The right to run alone. One thread at a time uses it. */
    public final class Turn implements AutoCloseable {
        private boolean isOver;

        /** Call it before the suspect runs. Throws the job's {@link Problem} if it may not. */
        public void begin(int crashes) {
            if (crashes >= MAX_CRASHES) {
                throw Problem.of(
                        Code.INTERNAL,
                        "The service died %d times while this job was the only one running, so it is not run again. It may need more memory than the machine has.",
                        crashes);
            }
            refusesOthers = crashes == MAX_CRASHES - 1;
        }

        /** Closing again does nothing. */
        @Override
        public void close() {
            if (!isOver) {
                isOver = true;
                refusesOthers = false;
                places.release(EVERYONE);
            }
        }
    }

    /** Waits until no other such job runs. Empty if the process is about to end, which would not be the suspect's doing. */
    public Optional<Turn> awaitTurn() {
        places.acquireUninterruptibly(EVERYONE);
        Turn turn = new Turn();
        if (isEnding.getAsBoolean()) {
            turn.close();
            return Optional.empty();
        }
        return Optional.of(turn);
    }

    public <T> T runShared(Supplier<T> work) {
        places.acquireUninterruptibly();
        try {
            return work.get();
        } finally {
            places.release();
        }
    }

    public void requireNotIsolating() {
        if (refusesOthers) {
            throw Problem.of(
                    Code.UNAVAILABLE, "A job that may have crashed the service is being run alone. Try again shortly.");
        }
    }
}
