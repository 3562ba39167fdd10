package io.warpline.service.registry;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.Versions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The saved tensors whose present version a registry has heard of, but has not opened. Until one is refused, the version before is
 * served, since the request that replaced it has not been answered.
 */
final class PendingTensors {
    private record Pending(Versions.Key key, @Nullable Problem refusal) {
        boolean isDamaged() {
            return refusal != null && !refusal.code().isRetryable();
        }
    }

    private final Map<String, Pending> byName = new ConcurrentHashMap<>();

    /** Makes these the pending ones. A name that is refused stays so. */
    void replaceAll(List<Versions.Key> keys) {
        for (Versions.Key key : keys) {
            byName.merge(
                    key.name(),
                    new Pending(key, null),
                    (old, next) ->
                            old.key.equals(key) ? old : old.refusal == null ? next : new Pending(key, stale(key)));
        }
        byName.keySet().retainAll(keys.stream().map(Versions.Key::name).collect(Collectors.toSet()));
    }

    void remove(String name) {
        byName.remove(name);
    }

    boolean isPending(Versions.Key key) {
        Pending pending = byName.get(key.name());
        return pending != null && pending.key.equals(key);
    }

    boolean has(String name) {
        return byName.containsKey(name);
    }

    boolean isEmpty() {
        return byName.isEmpty();
    }

    /** Whether any is neither open nor refused yet. */
    boolean isUndecided() {
        return byName.values().stream().anyMatch(pending -> pending.refusal == null);
    }

    /** Those that are worth another try. */
    List<Versions.Key> wanted() {
        return byName.values().stream()
                .filter(pending -> !pending.isDamaged())
                .map(Pending::key)
                .toList();
    }

    /** Opening it has failed with this problem. */
    void refuse(Versions.Key key, Problem cause) {
        Pending refused = new Pending(key, cause.code().isRetryable() ? stale(key) : cause);
        byName.computeIfPresent(key.name(), (_, pending) -> pending.key.equals(key) ? refused : pending);
    }

    void refuseAll() {
        byName.replaceAll(
                (_, pending) -> pending.refusal == null ? new Pending(pending.key, stale(pending.key)) : pending);
    }

    /** Throws the name's {@link Problem}, if it is refused. */
    void requireServed(String name) {
        Pending pending = byName.get(name);
        if (pending != null && pending.refusal != null) {
            throw pending.refusal;
        }
    }

    /** Throws a retryable {@link Problem} if a list of the tensors would be out of date. Returns the names that it must leave out. */
    Set<String> requireListable() {
        wanted().forEach(key -> requireServed(key.name()));
        return byName.values().stream()
                .filter(Pending::isDamaged)
                .map(pending -> pending.key.name())
                .collect(Collectors.toSet());
    }

    private static Problem stale(Versions.Key key) {
        return Problem.of(
                Code.UNAVAILABLE,
                "The present version of the tensor '%s' has not been fetched from the store yet. Try again shortly.",
                key.name());
    }
}
