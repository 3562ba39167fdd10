package bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** Prints as JSON what some topics hold: {@code BROKER TOPIC_PREFIX...}. It reads the first partition of each. */
public final class Written {
    private static final int SAMPLED_KEYS = 16;

    /**
     * What one topic holds.
     *
     * @param offsets of all partitions, which count transactions' markers too
     * @param valueBytes the mean
     * @param headerBytes the lengths of the last record's headers
     * @param samples all the values of a few keys, in order
     */
    public record Summary(
            long offsets, int valueBytes, Map<String, Integer> headerBytes, Map<String, List<byte[]>> samples) {}

    private Written() {}

    public static void main(String[] arguments) throws Exception {
        List<Summary> summaries = new ArrayList<>();
        try (var consumer = new Clients(arguments[0]).consumer(Map.of("max.partition.fetch.bytes", "8388608"))) {
            for (String prefix : List.of(arguments).subList(1, arguments.length)) {
                String topic = consumer.listTopics().keySet().stream()
                        .filter(name -> name.startsWith(prefix))
                        .findAny()
                        .orElseThrow(() -> new IllegalStateException("No topic's name begins with " + prefix));
                summaries.add(summarise(consumer, topic));
            }
        }
        System.out.println(new ObjectMapper().writeValueAsString(summaries));
    }

    private static Summary summarise(KafkaConsumer<byte[], byte[]> consumer, String topic) {
        Map<TopicPartition, Long> ends = consumer.endOffsets(Clients.partitionsOf(consumer, topic));
        TopicPartition first = new TopicPartition(topic, 0);
        consumer.assign(List.of(first));
        Map<String, List<byte[]>> samples = new HashMap<>();
        Iterable<Header> headers = List.of();
        long records = 0;
        long bytes = 0;
        for (long began = System.nanoTime(); consumer.position(first) < ends.get(first); ) {
            for (var record : consumer.poll(Duration.ofMillis(100))) {
                records++;
                bytes += record.value().length;
                headers = record.headers();
                String key = new String(record.key(), UTF_8);
                if (samples.size() < SAMPLED_KEYS || samples.containsKey(key)) {
                    samples.computeIfAbsent(key, _ -> new ArrayList<>()).add(record.value());
                }
            }
            Clients.requirePatience(began, "Could not read " + topic);
        }
        Map<String, Integer> headerBytes = new LinkedHashMap<>();
        headers.forEach(header -> headerBytes.put(header.key(), header.value().length));
        long offsets = ends.values().stream().mapToLong(Long::longValue).sum();
        return new Summary(offsets, Math.round((float) bytes / records), headerBytes, samples);
    }
}
