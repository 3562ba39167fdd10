package io.warpline.engine;

import io.warpline.device.DeviceLostException;
import io.warpline.device.Futures;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import org.jboss.logging.Logger;

/** Turns whatever stopped a job into its answer. */
public final class Failures {
    private static final Logger LOG = Logger.getLogger(Failures.class);

    private Failures() {}

    /** Anything unexpected is a bug: it is logged, and the client learns only that. */
    public static Problem problemOf(Throwable failure) {
        return switch (Futures.unwrap(failure)) {
            case Problem problem -> problem;
            case DeviceLostException _ ->
                Problem.of(
                        Code.UNAVAILABLE, "A device has failed, and the service needs a restart. Send the job again.");
            case Throwable bug -> {
                LOG.error("A job failed unexpectedly", bug);
                yield Problem.of(Code.INTERNAL, "The service failed to run the job. Its log has the cause.");
            }
        };
    }
}
