package io.warpline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.Awaitility;

/** A real Kafka broker, and clients for it. It makes no topic by itself. */
public final class Broker extends Server {
    /** For a service that will be killed. A busy machine can end so short a session too, and then records repeat. */
    public static final String SHORT_SESSION = " KAFKA_SESSION_TIMEOUT_MS=6000";

    /** A topic's setting which, at 0, makes it refuse every record for its age. */
    public static final String REFUSE_ALL = "message.timestamp.before.max.ms";

    public final String address = "127.0.0.1:" + port;
    public final Admin admin = Admin.create(Map.of("bootstrap.servers", address));
    public volatile KafkaProducer<byte[], byte[]> producer = producer(Map.of());
    private final List<String> settings;

    public Broker() throws IOException {
        this("", List.of());
    }

    /**
     * @param listeners more of them, each after a comma
     * @param more settings, and system properties that begin with {@code -D}
     */
    public Broker(String listeners, List<String> more) throws IOException {
        int controller = freePort();
        settings = Stream.concat(
                        Stream.of(
                                "listeners=PLAINTEXT://" + address + ",CONTROLLER://127.0.0.1:" + controller
                                        + listeners,
                                "controller.quorum.voters=1@127.0.0.1:" + controller,
                                "auto.create.topics.enable=false",
                                "broker.session.timeout.ms=4000",
                                "broker.heartbeat.interval.ms=500"),
                        more.stream())
                .toList();
        start();
    }

    /** Makes {@code NAME.jobs}, {@code NAME.results} and {@code NAME.dead}, and returns the settings of a service that uses them. */
    public String prepare(String name, int partitions) throws Exception {
        create(name + ".jobs", partitions, Map.of());
        create(name + ".results", 2, Map.of());
        create(name + ".dead", 1, Map.of());
        return settings(name);
    }

    public String settings(String name) {
        return "KAFKA_BOOTSTRAP_SERVERS=@ KAFKA_GROUP_ID=# KAFKA_HEARTBEAT_INTERVAL_MS=500 WARPLINE_KAFKA_JOBS_TOPIC=#.jobs WARPLINE_KAFKA_RESULTS_TOPIC=#.results WARPLINE_KAFKA_DEAD_LETTERS_TOPIC=#.dead"
                .replace("#", name)
                .replace("@", address);
    }

    public void create(String topic, int partitions, Map<String, String> config) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(config)))
                .all()
                .get();
    }

    /** Changes one setting of a topic, and waits until the broker has it. */
    public void configure(String topic, String name, String value) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        admin.incrementalAlterConfigs(Map.of(
                        resource, List.of(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET))))
                .all()
                .get();
        Awaitility.await()
                .until(() -> admin.describeConfigs(List.of(resource))
                        .all()
                        .get()
                        .get(resource)
                        .get(name)
                        .value()
                        .equals(value));
    }

    /** Deletes a topic, and makes it again, empty and with another id. Returns once {@link #producer} can write to it. */
    public void remake(String topic, int partitions) throws Exception {
        producer.flush();
        admin.deleteTopics(List.of(topic)).all().get();
        Uuid id = admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .topicId(topic)
                .get();
        Awaitility.await().ignoreExceptions().until(() -> idOf(topic).equals(id.toString()));
        // The old one remembers the deleted topic's partitions and sequence numbers.
        producer.close();
        producer = producer(Map.of());
    }

    public String idOf(String topic) throws Exception {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .topicId()
                .toString();
    }

    /** Headers are names and values in turn. A value is text, bytes or null. */
    public static ProducerRecord<byte[], byte[]> record(String topic, String key, byte[] value, Object... headers) {
        var record = new ProducerRecord<>(topic, key == null ? null : key.getBytes(UTF_8), value);
        for (int index = 0; index < headers.length; index += 2) {
            record.headers()
                    .add(
                            (String) headers[index],
                            headers[index + 1] instanceof String text
                                    ? text.getBytes(UTF_8)
                                    : (byte[]) headers[index + 1]);
        }
        return record;
    }

    public void send(String topic, String key, byte[] value, Object... headers) throws Exception {
        producer.send(record(topic, key, value, headers)).get();
    }

    /** Waits until a group has committed this offset of its first partition. */
    public void awaitCommit(String name, long offset) {
        Awaitility.await()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(committed(name).offset()).isEqualTo(offset));
    }

    /** Of a group's first partition, or null. */
    public OffsetAndMetadata committed(String name) throws Exception {
        return admin.listConsumerGroupOffsets(name)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(new TopicPartition(name + ".jobs", 0));
    }

    public KafkaProducer<byte[], byte[]> producer(Map<String, String> own) {
        Map<String, Object> config = new HashMap<>(
                Map.of("bootstrap.servers", address, "max.request.size", "16777216", "delivery.timeout.ms", "600000"));
        // A new partition may refuse a first batch and take the second, after which it refuses the first for ever.
        config.put("max.in.flight.requests.per.connection", "1");
        config.putAll(own);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public KafkaConsumer<byte[], byte[]> consumer(Map<String, String> own) {
        Map<String, Object> config = new HashMap<>(Map.of(
                "bootstrap.servers",
                address,
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                "false",
                "fetch.max.wait.ms",
                "50"));
        config.putAll(own);
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** All that the topic has now. */
    public List<Message> read(String topic) {
        return read(topic, Map.of());
    }

    /** The same without what was aborted. It first waits until the topic has no open transaction, which would hide the rest. */
    public List<Message> readCommitted(String topic) {
        Map<String, String> settings = Map.of("isolation.level", "read_committed");
        try (var committed = consumer(settings);
                var all = consumer(Map.of())) {
            var partitions = partitionsOf(all, topic);
            Awaitility.await().until(() -> committed.endOffsets(partitions).equals(all.endOffsets(partitions)));
        }
        return read(topic, settings);
    }

    private List<Message> read(String topic, Map<String, String> settings) {
        try (var consumer = consumer(settings)) {
            var partitions = partitionsOf(consumer, topic);
            consumer.assign(partitions);
            var ends = consumer.endOffsets(partitions);
            List<Message> messages = new ArrayList<>();
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> messages.add(new Message(record)));
            }
            return messages;
        }
    }

    private static List<TopicPartition> partitionsOf(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }

    /** Waits for a record with this key. */
    public Message await(String topic, String key) {
        return Awaitility.await()
                .atMost(PATIENCE)
                .until(
                        () -> read(topic).stream()
                                .filter(message -> Objects.equals(key, message.key()))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    @Override
    public void close() throws Exception {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        super.close();
    }

    @Override
    protected ProcessBuilder command() {
        ProcessBuilder command = new ProcessBuilder(Stream.concat(
                        Stream.of("bin/kafka", Integer.toString(port)),
                        settings.stream().filter(setting -> !setting.startsWith("-D")))
                .toList());
        command.environment().put("WARPLINE_BROKER_DIR", folder.toString());
        command.environment()
                .put(
                        "JAVA_OPTS",
                        settings.stream()
                                .filter(setting -> setting.startsWith("-D"))
                                .collect(Collectors.joining(" ", "-XX:TieredStopAtLevel=1 ", "")));
        return command;
    }

    @Override
    protected void probe() throws IOException {
        if (!log().contains("Kafka Server started")) {
            throw new IOException("Not yet");
        }
    }
}
