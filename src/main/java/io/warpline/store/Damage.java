package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.problem.RepeatFilter;
import org.jboss.logging.Logger;

/** The problem of something that the store no longer has as it was written. The log gets it too, for the operator. */
public final class Damage {
    private static final Logger LOG = Logger.getLogger(Damage.class);
    private static final RepeatFilter REPEATS = new RepeatFilter();

    static final String MISSING = "it is missing";
    static final String CHANGED = "it does not match its checksum";

    private Damage() {}

    /** {@code part} is the body, the result or the record. */
    static Problem ofJob(String id, String part, String reason) {
        return logged(Problem.of(
                Code.INTERNAL, "The %s of job %s is damaged in the store: %s. Send the job again.", part, id, reason));
    }

    public static Problem ofVersion(String kind, Versions.Key key, String reason) {
        return logged(Problem.of(
                Code.INTERNAL,
                "The %s '%s' (version %s) is damaged in the store: %s. Save it again.",
                kind,
                key.name(),
                key.version(),
                reason));
    }

    private static Problem logged(Problem problem) {
        if (REPEATS.isNew(problem.detail())) {
            LOG.error(problem.detail());
        }
        return problem;
    }
}
