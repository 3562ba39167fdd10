package io.warpline.service.accounting;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * One object for each tenant, such as its registry of tensors. Tokens can name any number of tenants, so idle ones are forgotten.
 *
 * <p>The objects are held in two generations, which lets a lookup read one map and write nothing. When the newer generation is full, the
 * older is let go, but for the objects that are occupied. One that was let go is still its tenant's for as long as any thread has it,
 * so a slow upload cannot end on a registry that another has replaced.
 */
public final class PerTenant<T> {
    /** A tenant is remembered until at least this many others have come. */
    public static final int GENERATION = 5000;

    /** It is checked against the older generation, so up to one more generation may be occupied. */
    static final int MAX_OCCUPIED = 50_000;

    /** What an object tells its holder. */
    public interface Slot {
        /** Call it before putting something in. Throws a {@link Problem} if the object is vacant, and too many others are not. */
        void requireRoom();

        /** Call it after putting something in, since the object may have been let go while it was vacant. */
        void filled();
    }

    private final String contents;
    private final Predicate<T> isOccupied;
    private final LoadingCache<String, T> reachable;
    private volatile Map<String, T> newer = new ConcurrentHashMap<>();
    private volatile Map<String, T> older = Map.of();

    /**
     * @param contents what occupies an object, for a refusal
     * @param isOccupied whether forgetting the object would lose something. It must take no lock.
     */
    public PerTenant(String contents, BiFunction<String, Slot, T> make, Predicate<T> isOccupied) {
        this.contents = contents;
        this.isOccupied = isOccupied;
        this.reachable = Caffeine.newBuilder().weakValues().build(tenant -> make.apply(tenant, slotOf(tenant)));
    }

    public T of(String tenant) {
        T recent = newer.get(tenant);
        return recent != null ? recent : renew(tenant);
    }

    public Collection<T> all() {
        return reachable.asMap().values();
    }

    /** The tenants whose objects are occupied. */
    public Set<String> occupants() {
        return reachable.asMap().entrySet().stream()
                .filter(entry -> isOccupied.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** See {@link Slot#requireRoom}. */
    void requireRoom(String tenant) {
        if (older.size() >= MAX_OCCUPIED
                && !isOccupied.test(of(tenant))
                && all().stream().filter(isOccupied).count() >= MAX_OCCUPIED) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "%d tenants have %s, which is the limit. Another may have some once one of them has none.",
                    MAX_OCCUPIED,
                    contents);
        }
    }

    private synchronized T renew(String tenant) {
        if (newer.size() >= GENERATION) {
            age();
        }
        T own = reachable.get(tenant);
        newer.put(tenant, own);
        return own;
    }

    @GuardedBy("this")
    private void age() {
        Map<String, T> next = new HashMap<>(older);
        next.values().removeIf(isOccupied.negate());
        next.putAll(newer);
        older = next;
        newer = new ConcurrentHashMap<>();
    }

    private Slot slotOf(String tenant) {
        return new Slot() {
            @Override
            public void requireRoom() {
                PerTenant.this.requireRoom(tenant);
            }

            @Override
            public void filled() {
                var _ = of(tenant);
            }
        };
    }
}
