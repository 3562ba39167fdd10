package io.warpline.kafka;

import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.reactive.messaging.ClientCustomizer;
import io.smallrye.reactive.messaging.kafka.KafkaConnector;
import io.smallrye.reactive.messaging.kafka.impl.ReactiveKafkaConsumer;
import io.warpline.kafka.client.ClientSettings;
import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.client.ProducerKind;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.reactive.messaging.spi.Connector;

/**
 * Opens the channels of SmallRye's connector. They are opened here, and not declared, because a declared channel stops the service
 * from starting while the broker's name does not resolve, and stays closed after a failure.
 */
@Singleton
public final class KafkaClients implements ClientCustomizer<Map<String, Object>> {
    private static final Map<String, String> CHANNEL_RULES = Map.of(
            "cloud-events", "false",
            "tracing-enabled", "false",
            "health-enabled", "false",
            "graceful-shutdown", "false",
            "commit-strategy", "ignore",
            "close-timeout", "1000");

    public final ClientSettings settings;

    /** It asks nothing until it is first probed. */
    public final Cluster cluster;

    private final KafkaConnector connector;
    private final Config config;
    private final AtomicInteger channels = new AtomicInteger();

    /** The settings of the clients that are being opened, by channel. */
    private final Map<String, Map<String, Object>> opening = new ConcurrentHashMap<>();

    KafkaClients(@Connector(KafkaConnector.CONNECTOR_NAME) KafkaConnector connector, Config config) {
        this.connector = connector;
        this.config = config;
        this.settings = new ClientSettings(config);
        this.cluster = new Cluster(() -> Admin.create(settings.admin()));
    }

    public boolean isConfigured() {
        return settings.hasBrokers();
    }

    /** The connector's own reading of the settings turns {@code 012345} into a number, and drops empty values. */
    @Override
    public Map<String, Object> customize(String channel, Config channelConfig, Map<String, Object> connectors) {
        return Objects.requireNonNullElse(opening.remove(channel), connectors);
    }

    /** The host and port at which this process serves HTTP. */
    String replica() {
        String host;
        try {
            host = InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            // A name that does not resolve here still tells the replicas apart, and only the message has it.
            host = StringUtils.substringBefore(e.getMessage(), ':');
        }
        return host + ":" + config.getValue("quarkus.http.port", String.class);
    }

    /** The caller must close it. */
    ReactiveKafkaConsumer<byte[], byte[]> consume(Map<String, Object> clientSettings) {
        // The connector would leave a thread behind at each try with a bad setting.
        var _ = new ConsumerConfig(clientSettings);
        String channel = "jobs-" + channels.incrementAndGet();
        var _ = connector.getPublisher(configOf(channel, clientSettings));
        return (ReactiveKafkaConsumer<byte[], byte[]>) connector.<byte[], byte[]>getConsumer(channel);
    }

    /** Senders use it directly. The connector's one sending thread would make all wait for a reply topic that does not exist. */
    Producer<byte[], byte[]> produce(ProducerKind kind) {
        String channel = "results-" + channels.incrementAndGet();
        Map<String, Object> clientSettings = settings.producer(channel, kind);
        var _ = new ProducerConfig(clientSettings);
        var _ = connector.getSubscriber(configOf(channel, clientSettings));
        return connector.<byte[], byte[]>getProducer(channel).unwrap();
    }

    private Config configOf(String channel, Map<String, Object> clientSettings) {
        opening.put(channel, clientSettings);
        Map<String, String> values = new HashMap<>(CHANNEL_RULES);
        values.put("channel-name", channel);
        // The connector wants to see these itself.
        for (String name : List.of("group.id", "value.serializer", "value.deserializer")) {
            values.put(name, String.valueOf(clientSettings.get(name)));
        }
        return new SmallRyeConfigBuilder().withDefaultValues(values).build();
    }
}
