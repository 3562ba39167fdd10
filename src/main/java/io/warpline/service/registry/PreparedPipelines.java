package io.warpline.service.registry;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Each tenant's prepared pipelines, under one limit for the process. To make room, the tenant that holds the most loses its least
 * recently used, so none can push another below an equal share.
 *
 * <p>This is not a Caffeine cache, which may drop a new entry in favour of older and more popular ones. A client that has just prepared
 * a pipeline must find it.
 */
final class PreparedPipelines {
    static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 16;

    private final long limitBytes;

    /** None is empty. Jobs take only their own tenant's lock. */
    private final Map<String, TenantCache> byTenant = new ConcurrentHashMap<>();

    @GuardedBy("this")
    private long usedBytes;

    PreparedPipelines(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** It counts as a use. */
    @Nullable
    PreparedPipeline lookUp(String tenant, String name) {
        TenantCache cache = byTenant.get(tenant);
        return cache == null ? null : cache.use(name);
    }

    /** Does nothing if the tenant has one of that name. Throws a {@link Problem} if it alone is past the limit. */
    synchronized void add(String tenant, PreparedPipeline pipeline) {
        long neededBytes = pipeline.heapBytes();
        if (neededBytes > limitBytes) {
            throw Problem.tooLarge(
                    "Prepared pipelines may take %s of the Java heap, and this one needs %s. Pass its large tensors as inputs, or raise -Xmx.",
                    ByteSizes.describe(limitBytes), ByteSizes.describe(neededBytes));
        }
        if (lookUp(tenant, pipeline.name()) != null) {
            return;
        }
        while (usedBytes + neededBytes > limitBytes) {
            TenantCache largest = byTenant.values().stream()
                    .max(Comparator.comparingLong(
                            cache -> cache.sizeBytes() + (cache.tenant.equals(tenant) ? neededBytes : 0)))
                    .orElseThrow();
            usedBytes -= largest.dropOldest();
            if (largest.sizeBytes() == 0) {
                byTenant.remove(largest.tenant);
            }
        }
        byTenant.computeIfAbsent(tenant, TenantCache::new).add(pipeline);
        usedBytes += neededBytes;
    }

    private static final class TenantCache {
        final String tenant;

        /** The most recently used is last. */
        @GuardedBy("this")
        private final SequencedMap<String, PreparedPipeline> byName = new LinkedHashMap<>();

        @GuardedBy("this")
        private long sizeBytes;

        TenantCache(String tenant) {
            this.tenant = tenant;
        }

        synchronized @Nullable PreparedPipeline use(String name) {
            PreparedPipeline pipeline = byName.get(name);
            if (pipeline != null) {
                byName.putLast(name, pipeline);
            }
            return pipeline;
        }

        synchronized void add(PreparedPipeline pipeline) {
            byName.putLast(pipeline.name(), pipeline);
            sizeBytes += pipeline.heapBytes();
        }

        /** Returns the bytes that this frees. */
        synchronized long dropOldest() {
            long freedBytes = requireNonNull(byName.pollFirstEntry()).getValue().heapBytes();
            sizeBytes -= freedBytes;
            return freedBytes;
        }

        synchronized long sizeBytes() {
            return sizeBytes;
        }
    }
}
