package io.warpline.service.registry;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;

/** The names of the kept tensors that expired last, so that whoever asks for one is told why it is gone. */
final class ExpiredTensors {
    static final int MAX_NAMES = 10_000;

    @GuardedBy("this")
    private final SequencedMap<String, Duration> ttls = new LinkedHashMap<>();

    synchronized void add(String name, Duration ttl) {
        ttls.putLast(name, ttl);
        if (ttls.size() > MAX_NAMES) {
            ttls.pollFirstEntry();
        }
    }

    synchronized void forget(String name) {
        ttls.remove(name);
    }

    synchronized Optional<Problem> explain(String name) {
        return Optional.ofNullable(ttls.get(name))
                .map(ttl -> Problem.of(
                        Code.NOT_FOUND,
                        "The tensor '%s' has expired: it was a job's output, and was not used for its ttl of %s s. Store it again with a longer ttl, or save it with PUT.",
                        name,
                        BigDecimal.valueOf(ttl.toNanos(), 9)
                                .stripTrailingZeros()
                                .toPlainString()));
    }
}
