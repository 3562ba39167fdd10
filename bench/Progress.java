package bench;

import java.util.Objects;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * Follows a consumer group until it has committed so many records: {@code BROKER GROUP_PREFIX RECORDS}. It prints a line when it
 * is ready, and then the seconds and the sum of the offsets at each commit.
 */
public final class Progress {
    private static final int POLL_MILLIS = 10;

    private Progress() {}

    public static void main(String[] arguments) throws Exception {
        try (Admin admin = new Clients(arguments[0]).admin()) {
            var _ = admin.describeCluster().nodes().get();
            System.out.println("ready");
            String group = awaitGroup(admin, arguments[1]);
            long began = System.nanoTime();
            long changed = began;
            for (long done = 0; done < Long.parseLong(arguments[2]); Thread.sleep(POLL_MILLIS)) {
                long sum = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().values().stream()
                        .filter(Objects::nonNull)
                        .mapToLong(OffsetAndMetadata::offset)
                        .sum();
                if (sum > done) {
                    done = sum;
                    changed = System.nanoTime();
                    System.out.println((changed - began) / 1e9 + " " + done);
                }
                Clients.requirePatience(changed, group + " has stopped at " + done);
            }
        }
    }

    private static String awaitGroup(Admin admin, String prefix) throws Exception {
        for (long began = System.nanoTime(); ; Thread.sleep(POLL_MILLIS)) {
            for (GroupListing group : admin.listGroups().all().get()) {
                if (group.groupId().startsWith(prefix)) {
                    return group.groupId();
                }
            }
            Clients.requirePatience(began, "No group's name begins with " + prefix);
        }
    }
}
