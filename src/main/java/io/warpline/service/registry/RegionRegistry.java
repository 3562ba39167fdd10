package io.warpline.service.registry;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedRegion;
import io.warpline.job.Regions;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The regions that this process's clients share, by ids that cannot be guessed. A job may name one only if it has the region's tenant. Host
 * memory bounds their number.
 */
public final class RegionRegistry {
    private static final int ID_BYTES = 16;

    private record Key(String tenant, String id) {}

    /** A region's name, which its connection owns. Closing it lets the memory go once the jobs that use it have ended. */
    public final class Entry implements AutoCloseable {
        private final Key key;
        private final SharedRegion region;

        private Entry(Key key, SharedRegion region) {
            this.key = key;
            this.region = region;
        }

        public String id() {
            return key.id();
        }

        public long sizeBytes() {
            return region.sizeBytes();
        }

        @Override
        public void close() {
            regions.remove(key);
            region.close();
        }
    }

    private final Map<Key, SharedRegion> regions = new ConcurrentHashMap<>();
    private final SecureRandom random = new SecureRandom();

    /** Takes over the caller's hold on the region. */
    public Entry add(String tenant, SharedRegion region) {
        byte[] id = new byte[ID_BYTES];
        random.nextBytes(id);
        Key key = new Key(tenant, HexFormat.of().formatHex(id));
        regions.put(key, region);
        return new Entry(key, region);
    }

    /** As one job sees them, whose reservation holds those that it names. */
    public Regions forJob(String tenant, Reservation job) {
        return id -> {
            SharedRegion region = regions.get(new Key(tenant, id));
            MemorySegment memory = region == null ? null : region.lendTo(job);
            if (memory == null) {
                throw Problem.of(
                                Code.NOT_FOUND,
                                "There is no region %s. A region goes when the connection that shared it closes.",
                                Problem.quote(id))
                        .withMissing(id);
            }
            return memory;
        };
    }
}
