package bench;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * Makes or deletes topics: {@code BROKER create PARTITIONS TOPIC...} or {@code BROKER delete PREFIX}. A topic whose name ends in
 * {@code .state} is compacted as a stream's changelog is.
 */
public final class Topics {
    private static final Map<String, String> CHANGELOG =
            Map.of("cleanup.policy", "compact", "segment.bytes", Integer.toString(64 << 20));

    private Topics() {}

    public static void main(String[] arguments) throws Exception {
        try (Admin admin = new Clients(arguments[0]).admin()) {
            if (arguments[1].equals("create")) {
                admin.createTopics(Stream.of(arguments)
                                .skip(3)
                                .map(name -> new NewTopic(name, Integer.parseInt(arguments[2]), (short) 1)
                                        .configs(name.endsWith(".state") ? CHANGELOG : Map.of()))
                                .toList())
                        .all()
                        .get();
            } else {
                admin.deleteTopics(admin.listTopics().names().get().stream()
                                .filter(name -> name.startsWith(arguments[2]))
                                .toList())
                        .all()
                        .get();
            }
        }
    }
}
