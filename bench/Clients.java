package bench;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka clients of one broker, for the programs that {@code streams.py} runs. */
record Clients(String broker) {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    static {
        // The service's jars bring this manager, which complains unless it is chosen first.
        System.setProperty("java.util.logging.manager", "org.jboss.logmanager.LogManager");
        Logger.getLogger("").setLevel(Level.SEVERE);
    }

    Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", broker));
    }

    KafkaConsumer<byte[], byte[]> consumer(Map<String, String> own) {
        Map<String, Object> config = new HashMap<>(Map.of(
                "bootstrap.servers", broker,
                "auto.offset.reset", "earliest",
                "enable.auto.commit", "false",
                "isolation.level", "read_committed",
                "fetch.max.wait.ms", "50",
                "max.poll.records", "10000",
                "receive.buffer.bytes", "-1"));
        config.putAll(own);
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Set for throughput. */
    KafkaProducer<byte[], byte[]> producer(Map<String, String> own) {
        Map<String, Object> config = new HashMap<>(Map.of(
                "bootstrap.servers", broker,
                "acks", "all",
                "linger.ms", "20",
                "batch.size", "262144",
                "max.request.size", "8388608",
                "buffer.memory", "268435456",
                "send.buffer.bytes", "-1"));
        config.putAll(own);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    static List<TopicPartition> partitionsOf(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }

    static void requirePatience(long sinceNanos, String problem) {
        if (System.nanoTime() - sinceNanos > PATIENCE.toNanos()) {
            throw new IllegalStateException(problem);
        }
    }
}
