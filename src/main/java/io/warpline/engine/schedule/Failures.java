package io.warpline.engine.schedule;

import io.warpline.device.DeviceLostException;
import io.warpline.device.Futures;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import org.jboss.logging.Logger;

/** Turns whatever stopped a job into its answer. */
@SuppressWarnings("StaticAssignmentOfThrowable") // A problem is immutable, and has no stack trace.
public final class Failures {
    private static final Logger LOG = Logger.getLogger(Failures.class);

    public static final Problem SHUTTING_DOWN =
            Problem.of(Code.UNAVAILABLE, "The service is shutting down. Send the job again.");

    public static final Problem DEVICE_LOST =
            Problem.of(Code.UNAVAILABLE, "A device has failed, and the service needs a restart. Send the job again.");

    /** Nobody hears of it, since the job has had its answer or lost its client. */
    static final Problem WITHDRAWN = Problem.of(Code.UNAVAILABLE, "The job was withdrawn.");

    private Failures() {}

    /** Anything unexpected is a bug: it is logged, and the client learns only that. */
    public static Problem problemOf(Throwable failure) {
        return switch (Futures.unwrap(failure)) {
            case Problem problem -> problem;
            case DeviceLostException _ -> DEVICE_LOST;
            case Throwable bug -> {
                LOG.error("A job failed unexpectedly", bug);
                yield Problem.of(Code.INTERNAL, "The service failed to run the job. Its log has the cause.");
            }
        };
    }
}
