package io.warpline.job;

import io.warpline.ops.Param;
import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Problem;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a job is scheduled, and where its outputs go. Options share a namespace with parameters, but never change a result, so they are no part of
 * a job's signature.
 */
public record JobOptions(int priority, Optional<Duration> timeout, Optional<Keeping> keeping) {
    /**
     * Keeps the outputs as stored tensors.
     *
     * @param ttl how long each lives after its last use
     */
    public record Keeping(String name, Duration ttl) {}

    public static final int MAX_PRIORITY = 9;
    public static final JobOptions DEFAULT = new JobOptions(5, Optional.empty(), Optional.empty());

    private static final Duration MAX_DURATION = Duration.ofDays(365);
    private static final Param<Long> PRIORITY = Param.integer("priority", "From 0 to 9. Higher priorities run first.")
            .byDefault(Integer.toString(DEFAULT.priority));
    private static final Param<Optional<Duration>> TIMEOUT = Param.of(
                    "timeout",
                    "number",
                    "Seconds from the job's acceptance until it fails with a 504.",
                    text -> seconds("timeout", text))
            .optional();
    private static final Param<String> STORE = Param.of(
                    "store",
                    "text",
                    "Keeps the outputs on the device under this name, and answers with their names and shapes.",
                    text -> text)
            .byDefault("");
    private static final Param<Duration> TTL = Param.of(
                    "ttl",
                    "number",
                    "With store, the seconds for which a tensor is kept after its last use.",
                    text -> seconds("ttl", text))
            .byDefault("600");

    public static final List<Param<?>> PARAMS = List.of(PRIORITY, TIMEOUT, STORE, TTL);
    public static final List<String> NAMES = PARAMS.stream().map(Param::name).toList();

    public static boolean asksToKeep(Map<String, String> arguments) {
        return arguments.containsKey(STORE.name());
    }

    /** The options among {@code arguments}, whose keys are in lower case. */
    public static JobOptions from(Map<String, String> arguments) {
        if (Collections.disjoint(arguments.keySet(), NAMES)) {
            return DEFAULT;
        }
        long priority = PRIORITY.from(arguments);
        if (priority < 0 || priority > MAX_PRIORITY) {
            throw Problem.invalid("The priority must be from 0 to %d, but is %d.", MAX_PRIORITY, priority);
        }
        boolean keeps = asksToKeep(arguments);
        if (!keeps && arguments.containsKey(TTL.name())) {
            throw Problem.invalid("The option 'ttl' is about stored outputs. Pass 'store' too.");
        }
        return new JobOptions(
                (int) priority,
                TIMEOUT.from(arguments),
                keeps
                        ? Optional.of(new Keeping(
                                NameRule.STORED.check("tensor", STORE.from(arguments)), TTL.from(arguments)))
                        : Optional.empty());
    }

    /** With what is left of the timeout. Throws a {@link Problem} if nothing is. */
    public JobOptions after(Duration waited) {
        if (timeout.isEmpty() || !waited.isPositive()) {
            return this;
        }
        if (waited.compareTo(timeout.get()) >= 0) {
            throw Problem.of(
                    Code.DEADLINE_EXCEEDED,
                    "The job's timeout passed while it waited to run. Give it a longer one, or a higher priority.");
        }
        return new JobOptions(priority, Optional.of(timeout.get().minus(waited)), keeping);
    }

    private static Duration seconds(String option, String text) {
        double seconds = new BigDecimal(text).doubleValue();
        if (seconds <= 0 || seconds > (double) MAX_DURATION.toSeconds()) {
            throw Problem.invalid(
                    "The %s must be above 0 and at most %d seconds, but is %s.",
                    option, MAX_DURATION.toSeconds(), Problem.quote(text));
        }
        return Duration.ofNanos((long) (seconds * 1e9));
    }
}
