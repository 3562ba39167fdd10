package io.warpline.ops;

import io.warpline.problem.Problem;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a job is scheduled. Options share a namespace with parameters, but never change a result, so they are no part of
 * a job's signature.
 */
public record JobOptions(int priority, Optional<Duration> timeout) {
    public static final int MAX_PRIORITY = 9;
    public static final JobOptions DEFAULT = new JobOptions(5, Optional.empty());

    private static final Duration MAX_TIMEOUT = Duration.ofDays(365);
    private static final Param<Long> PRIORITY = Param.integer("priority", "From 0 to 9. Higher priorities run first.")
            .byDefault(Integer.toString(DEFAULT.priority));
    private static final Param<Optional<Duration>> TIMEOUT = Param.of(
                    "timeout",
                    "number",
                    "Seconds from the job's acceptance until it fails with a 504.",
                    JobOptions::seconds)
            .optional();

    public static final List<Param<?>> PARAMS = List.of(PRIORITY, TIMEOUT);
    public static final List<String> NAMES = PARAMS.stream().map(Param::name).toList();

    /** The options among {@code arguments}, whose keys are in lower case. */
    public static JobOptions from(Map<String, String> arguments) {
        if (Collections.disjoint(arguments.keySet(), NAMES)) {
            return DEFAULT;
        }
        long priority = PRIORITY.from(arguments);
        if (priority < 0 || priority > MAX_PRIORITY) {
            throw Problem.invalid("The priority must be from 0 to %d, but is %d.", MAX_PRIORITY, priority);
        }
        return new JobOptions((int) priority, TIMEOUT.from(arguments));
    }

    private static Duration seconds(String text) {
        double seconds = new BigDecimal(text).doubleValue();
        if (seconds <= 0 || seconds > (double) MAX_TIMEOUT.toSeconds()) {
            throw Problem.invalid(
                    "The timeout must be above 0 and at most %d seconds, but is %s.",
                    MAX_TIMEOUT.toSeconds(), Problem.quote(text));
        }
        return Duration.ofNanos((long) (seconds * 1e9));
    }
}
