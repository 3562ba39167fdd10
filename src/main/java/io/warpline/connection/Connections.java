package io.warpline.connection;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.Channel;
import io.quarkus.arc.Unremovable;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Bounds what all connections hold together: their number, and the answers that their clients have not read.
 *
 * <p>Past either bound it closes those whose clients have kept them waiting longest. It never turns a new one away, which might be a
 * probe's. Those that wait for the service or hold a region are left alone: the limits on jobs and on regions bound them.
 */
@Singleton
@Unremovable
final class Connections {
    /** The most that a connection holds uncounted: one read, and an answer too short to make it unwritable. */
    private static final long MEMORY_BYTES_FOR_EACH = 128 << 10;

    /** Unread answers lie in direct memory, whose limit is the heap's. They may take one part in this many. */
    private static final int UNREAD_SHARE = 8;

    /** One part in this many of the limit is closed at a time, so that few new connections have to search the others. */
    private static final int CLOSED_SHARE = 16;

    private record Waiting(Connection connection, long sinceNanos) {}

    private final HttpLimits limits;
    private final int maxOpen;
    private final long maxUnreadBytes = Runtime.getRuntime().maxMemory() / UNREAD_SHARE;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();

    /** The oldest first. */
    @GuardedBy("this")
    private final SequencedMap<Connection, Long> unread = new LinkedHashMap<>();

    @GuardedBy("this")
    private long unreadBytes;

    Connections(HttpLimits limits) {
        this.limits = limits;
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        // The store and the brokers need files too.
        long files = system.getMaxFileDescriptorCount() / 4 * 3;
        long fitting = Runtime.getRuntime().maxMemory() / MEMORY_BYTES_FOR_EACH;
        this.maxOpen = (int) Math.min(limits.maxConnections(), Math.min(files, fitting));
    }

    /** It runs on the thread that accepts, so a flood of connections cannot outrun it. */
    void accept(Channel channel) {
        Connection connection = new Connection(channel, limits, this);
        open.add(connection);
        var _ = channel.closeFuture().addListener(_ -> {
            open.remove(connection);
            forgetUnread(connection);
        });
        connection.install();
        if (open.size() > maxOpen) {
            makeRoom();
        }
    }

    /** Counts what a connection holds until its client reads. */
    synchronized void countUnread(Connection connection, long sizeBytes) {
        forgetUnread(connection);
        while (unreadBytes + sizeBytes > maxUnreadBytes && !unread.isEmpty()) {
            Map.Entry<Connection, Long> oldest = unread.pollFirstEntry();
            unreadBytes -= oldest.getValue();
            oldest.getKey().evict();
        }
        unread.put(connection, sizeBytes);
        unreadBytes += sizeBytes;
    }

    synchronized void forgetUnread(Connection connection) {
        Long sizeBytes = unread.remove(connection);
        unreadBytes -= sizeBytes == null ? 0 : sizeBytes;
    }

    /** The newest are spared, even if all others are busy, so that they have time to send their requests. */
    private void makeRoom() {
        int batch = Math.ceilDiv(maxOpen, CLOSED_SHARE);
        int excess = open.size() - maxOpen;
        List<Waiting> waiting = open.stream()
                .map(connection -> new Waiting(connection, connection.waitingSinceNanos()))
                .filter(each -> each.sinceNanos != Connection.NOT_WAITING)
                .sorted(Comparator.comparingLong(Waiting::sinceNanos))
                .toList();
        waiting.stream()
                .limit(Math.max(0, Math.min(excess + batch, waiting.size() - batch)))
                .forEach(each -> each.connection.evict());
    }
}
