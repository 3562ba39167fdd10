package io.warpline.kafka;

import io.smallrye.common.annotation.Identifier;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.kafka.KafkaConnector;
import io.smallrye.reactive.messaging.kafka.KafkaConsumer;
import io.smallrye.reactive.messaging.kafka.api.IncomingKafkaRecordBatchMetadata;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.reactive.messaging.spi.Connector;

/**
 * Opens the channels of SmallRye's connector. They are opened here, and not declared, because a declared channel stops the service
 * from starting while the broker's name does not resolve, and stays closed after a failure.
 */
@Singleton
public final class KafkaClients {
    private static final String BOOTSTRAP_SERVERS = "bootstrap.servers";

    /** Operators may override these with {@code KAFKA_*}. */
    private static final Map<String, String> CONSUMER_DEFAULTS = Map.of(
            "group.id", "warpline",
            "auto.offset.reset", "earliest",
            "isolation.level", "read_committed",
            "max.poll.records", "256",
            "fetch.max.bytes", "8388608",
            "receive.buffer.bytes", "-1",
            "session.timeout.ms", "15000",
            "reconnect.backoff.max.ms", "1000",
            // A rebalance then disturbs only the partitions that move.
            "partition.assignment.strategy", "org.apache.kafka.clients.consumer.CooperativeStickyAssignor");

    /** The guarantees rest on these. The connector's own pausing counts records, and its commits can close the consumer. */
    private static final Map<String, String> CONSUMER_RULES = Map.of(
            "key.deserializer", ByteArrayDeserializer.class.getName(),
            "value.deserializer", ByteArrayDeserializer.class.getName(),
            "enable.auto.commit", "false",
            "commit-strategy", "ignore",
            "batch", "true",
            "pause-if-no-requests", "false",
            "graceful-shutdown", "false",
            "consumer-rebalance-listener.name", Partitions.NAME,
            "retry-max-wait", "5",
            // A commit waits for the poll that is under way.
            "poll-timeout", "50");

    private static final Map<String, String> PRODUCER_DEFAULTS = Map.of(
            "linger.ms", "1",
            "batch.size", "65536",
            "max.request.size", "67108864",
            "buffer.memory", "134217728",
            "max.block.ms", "5000",
            "reconnect.backoff.max.ms", "1000");

    private static final Map<String, String> PRODUCER_RULES = Map.of(
            "key.serializer", ByteArraySerializer.class.getName(),
            "value.serializer", ByteArraySerializer.class.getName(),
            "acks", "all",
            "enable.idempotence", "true",
            "close-timeout", "1000");

    private static final Map<String, String> CHANNEL_RULES =
            Map.of("cloud-events", "false", "tracing-enabled", "false", "health-enabled", "false");

    /** A consumer, and what each of its polls brings. */
    record Source(
            KafkaConsumer<byte[], byte[]> consumer, Multi<IncomingKafkaRecordBatchMetadata<byte[], byte[]>> polls) {}

    final Partitions partitions;
    private final KafkaConnector connector;
    private final Map<String, Object> given;
    private final AtomicInteger channels = new AtomicInteger();

    KafkaClients(
            @Connector(KafkaConnector.CONNECTOR_NAME) KafkaConnector connector,
            @Identifier("default-kafka-broker") Map<String, Object> given,
            @Identifier(Partitions.NAME) Partitions partitions) {
        this.connector = connector;
        this.given = given;
        this.partitions = partitions;
    }

    public boolean isConfigured() {
        return !given.getOrDefault(BOOTSTRAP_SERVERS, "").toString().isBlank();
    }

    String group() {
        return String.valueOf(given.getOrDefault("group.id", CONSUMER_DEFAULTS.get("group.id")));
    }

    Admin admin() {
        Map<String, Object> config = new HashMap<>(given);
        config.keySet().removeIf(name -> !AdminClientConfig.configNames().contains(name));
        return Admin.create(config);
    }

    @SuppressWarnings("unchecked") // The deserializers decide the types.
    Source consume(String topic) {
        String channel = "jobs-" + channels.incrementAndGet();
        Map<String, String> rules = new HashMap<>(CONSUMER_RULES);
        rules.put("topic", topic);
        var messages =
                Multi.createFrom().publisher(connector.getPublisher(configOf(channel, CONSUMER_DEFAULTS, rules)));
        return new Source(connector.getConsumer(channel), messages.map(message -> (IncomingKafkaRecordBatchMetadata<
                        byte[], byte[]>)
                message.getMetadata(IncomingKafkaRecordBatchMetadata.class).orElseThrow()));
    }

    /** Senders use it directly. The connector's one sending thread would make all wait for a reply topic that does not exist. */
    Producer<byte[], byte[]> produce(String name, String compression) {
        String channel = name + "-" + channels.incrementAndGet();
        Map<String, String> defaults = new HashMap<>(PRODUCER_DEFAULTS);
        defaults.put("compression.type", compression);
        var _ = connector.getSubscriber(configOf(channel, defaults, PRODUCER_RULES));
        return connector.<byte[], byte[]>getProducer(channel).unwrap();
    }

    private Config configOf(String channel, Map<String, String> defaults, Map<String, String> rules) {
        Map<String, String> config = new HashMap<>(defaults);
        config.keySet().removeAll(given.keySet());
        if ("consumer".equalsIgnoreCase(String.valueOf(given.get("group.protocol")))) {
            // In that protocol these are the broker's, and a client that has them does not start.
            config.keySet().removeAll(Set.of("session.timeout.ms", "partition.assignment.strategy"));
        }
        config.putAll(rules);
        config.putAll(CHANNEL_RULES);
        config.put("channel-name", channel);
        config.put("client-id-prefix", "warpline-");
        return new SmallRyeConfigBuilder().withDefaultValues(config).build();
    }
}
