package io.warpline.job;

import io.warpline.ops.Integers;
import io.warpline.ops.Param;
import io.warpline.ops.Routine;
import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Problem;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a job is scheduled, and where its outputs go. Options share a namespace with parameters, but are no part of a job's signature.
 *
 * @param isProfiled whether it runs alone, and has each of its kernels timed
 * @param waitsForKernels whether it would rather wait for its fused kernels than run at once on those that exist
 * @param overlapsCopies whether it is cut into parts, if that lets some cross the bus while others compute
 */
public record JobOptions(
        int priority,
        Optional<Duration> timeout,
        Optional<Keeping> keeping,
        boolean isProfiled,
        boolean waitsForKernels,
        boolean overlapsCopies) {
    /** Which outputs become stored tensors. */
    public sealed interface Keeping {
        /** How long each lives after its last use. */
        Duration ttl();
    }

    /** Keeps every output, under names that begin with this one. The answer only refers to them. */
    public record KeepAll(String name, Duration ttl) implements Keeping {}

    /** Keeps these outputs, each under the name that it maps to. The answer has the others. */
    public record KeepSome(Map<String, String> names, Duration ttl) implements Keeping {}

    public static final int MAX_PRIORITY = 9;
    public static final JobOptions DEFAULT = new JobOptions(5, Optional.empty(), Optional.empty(), false, false, false);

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

    /** Its name is not among {@link Routine#OPTION_NAMES}, so a pipeline may have such a parameter. */
    static final Param<Boolean> PROFILE =
            Param.flag("profile", false, "Runs the job alone, and adds each kernel's steps and time to the answer.");

    public static final List<Param<?>> PARAMS = List.of(PRIORITY, TIMEOUT, STORE, TTL, PROFILE, Integers.OPTION);
    public static final List<String> NAMES = PARAMS.stream().map(Param::name).toList();

    /** The options among {@code arguments}, whose keys are in lower case. */
    public static JobOptions from(Map<String, String> arguments) {
        return from(arguments, null);
    }

    /** {@code keptNames} is what a document's field {@code store} has, if that is an object. */
    static JobOptions from(Map<String, String> arguments, @Nullable Map<String, String> keptNames) {
        if (keptNames == null && Collections.disjoint(arguments.keySet(), NAMES)) {
            return DEFAULT;
        }
        long priority = PRIORITY.from(arguments);
        if (priority < 0 || priority > MAX_PRIORITY) {
            throw Problem.invalid("The priority must be from 0 to %d, but is %d.", MAX_PRIORITY, priority);
        }
        return new JobOptions(
                (int) priority,
                TIMEOUT.from(arguments),
                keepingOf(arguments, keptNames),
                PROFILE.from(arguments),
                false,
                false);
    }

    public JobOptions waitingForKernels() {
        return new JobOptions(priority, timeout, keeping, isProfiled, true, overlapsCopies);
    }

    /** For a job in shared memory. Any other spends far longer on its connection than on the bus. */
    public JobOptions overlappingCopies() {
        return new JobOptions(priority, timeout, keeping, isProfiled, waitsForKernels, true);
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
        return new JobOptions(
                priority,
                Optional.of(timeout.get().minus(waited)),
                keeping,
                isProfiled,
                waitsForKernels,
                overlapsCopies);
    }

    private static Optional<Keeping> keepingOf(Map<String, String> arguments, @Nullable Map<String, String> keptNames) {
        if (arguments.containsKey(STORE.name())) {
            if (keptNames != null) {
                throw Problem.invalid("The option 'store' is given twice.");
            }
            return Optional.of(
                    new KeepAll(NameRule.STORED.check("tensor", STORE.from(arguments)), TTL.from(arguments)));
        }
        if (keptNames == null) {
            if (arguments.containsKey(TTL.name())) {
                throw Problem.invalid("The option 'ttl' is about stored outputs. Pass 'store' too.");
            }
            return Optional.empty();
        }
        Set<String> taken = new HashSet<>();
        for (String name : keptNames.values()) {
            if (!taken.add(NameRule.STORED.check("tensor", name))) {
                throw Problem.invalid("The field 'store' gives two outputs the name '%s'. Give each its own.", name);
            }
        }
        Keeping some = new KeepSome(keptNames, TTL.from(arguments));
        return keptNames.isEmpty() ? Optional.empty() : Optional.of(some);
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
