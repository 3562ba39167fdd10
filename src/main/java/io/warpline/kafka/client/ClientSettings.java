package io.warpline.kafka.client;

import static java.util.Objects.requireNonNull;

import io.smallrye.config.Expressions;
import io.warpline.problem.Names;
import java.io.File;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.internals.AutoOffsetResetStrategy;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.eclipse.microprofile.config.Config;

/** Each client's settings: Warpline's defaults, under what the operator gave as {@code KAFKA_*}, under what the guarantees rest on. */
public final class ClientSettings {
    private static final String PREFIX = "kafka.";
    private static final String TRANSACTION_TIMEOUT = "transaction.timeout.ms";
    private static final String TOKEN_URL = "sasl.oauthbearer.token.endpoint.url";

    private static final Map<String, String> DEFAULTS = Map.of(
            "reconnect.backoff.max.ms", "1000",
            // Azure drops a connection that has been idle for four minutes, and tells neither end.
            "connections.max.idle.ms", "180000",
            "metadata.max.age.ms", "180000");

    /** Kafka's own default ignores the token endpoint, and makes up an unsigned token. */
    private static final Map<String, String> OAUTH_DEFAULTS = Map.of(
            "sasl.login.callback.handler.class",
            OAuthBearerLoginCallbackHandler.class.getName(),
            "sasl.jaas.config",
            OAuthBearerLoginModule.class.getName() + " required;",
            "sasl.login.connect.timeout.ms",
            "10000",
            "sasl.login.read.timeout.ms",
            "10000");

    private static final Map<String, String> FETCH_DEFAULTS = Map.of(
            "isolation.level", "read_committed",
            "fetch.max.bytes", "8388608",
            "receive.buffer.bytes", "-1");

    private static final Map<String, String> MEMBER_DEFAULTS = Map.of(
            "group.id", "warpline",
            "max.poll.records", "256");

    /** In the protocol {@code consumer} these are the broker's, and a client that has them does not start. */
    private static final Map<String, String> CLASSIC_MEMBER_DEFAULTS = Map.of(
            "session.timeout.ms", "15000",
            // A rebalance then disturbs only the partitions that move.
            "partition.assignment.strategy", "org.apache.kafka.clients.consumer.CooperativeStickyAssignor");

    /** What the operator may have set for the jobs topic's group. */
    private static final Set<String> MEMBERSHIP =
            Set.of("group.id", "group.instance.id", "group.protocol", "group.remote.assignor");

    private static final Map<String, String> READER_RULES = Map.of(
            "enable.auto.commit", "false",
            "auto.offset.reset", "earliest",
            "allow.auto.create.topics", "false",
            "fetch.min.bytes", "1",
            "fetch.max.wait.ms", "50",
            // Records are decompressed as they are polled, and any one may be huge.
            "max.poll.records", "1");

    private static final Map<String, String> PRODUCER_DEFAULTS = Map.of(
            "linger.ms", "1",
            "batch.size", "65536",
            "buffer.memory", "134217728",
            "max.block.ms", "5000",
            "enable.idempotence", "true");

    private static final Map<String, String> PRODUCER_RULES = Map.of(
            "key.serializer", ByteArraySerializer.class.getName(),
            "value.serializer", ByteArraySerializer.class.getName(),
            "acks", "all");

    private static final Map<String, String> STREAM_PRODUCER_DEFAULTS = Map.of(
            // The transaction of a replica that has died holds up every committed read of its topics for this long.
            TRANSACTION_TIMEOUT,
            "10000",
            "max.block.ms",
            "10000",
            // A transaction that follows another at once is told to try again, and Kafka's default would wait 100 ms.
            "retry.backoff.ms",
            "5",
            // A commit sends whatever is left, so this delays no result.
            "linger.ms",
            "20",
            "send.buffer.bytes",
            "-1");

    /** A stream's producer has room for this many groups of records, each for one partition. */
    private static final int STREAM_GROUPS = 32;

    private final Map<String, String> given = new HashMap<>();

    /** Takes each value as it was written, since it may be a secret: a {@code $}, leading zeros and an empty value all stay. */
    public ClientSettings(Config config) {
        for (String name : config.getPropertyNames()) {
            String key = Names.lower(name).replace('_', '.');
            if (key.startsWith(PREFIX)) {
                String value = Expressions.withoutExpansion(
                        () -> config.getConfigValue(name).getValue());
                given.put(key.substring(PREFIX.length()), Objects.requireNonNullElse(value, ""));
            }
        }
    }

    public boolean hasBrokers() {
        return !given.getOrDefault("bootstrap.servers", "").isBlank();
    }

    public String group() {
        return String.valueOf(member("").get("group.id")).trim();
    }

    /**
     * Kafka's clients use only the addresses and files that two system properties list, to guard programs whose users supply the
     * settings. Here they are the operator's own.
     */
    public void allowOAuthSources() {
        allow("org.apache.kafka.sasl.oauthbearer.allowed.urls", valuesOf(TOKEN_URL));
        allow(
                "org.apache.kafka.sasl.oauthbearer.allowed.files",
                valuesOf(
                                "sasl.oauthbearer.assertion.file",
                                "sasl.oauthbearer.assertion.private.key.file",
                                "sasl.oauthbearer.assertion.template.file")
                        .map(path -> new File(path).getAbsolutePath()));
    }

    public Map<String, Object> admin() {
        Map<String, Object> settings = over(Map.of(), "admin");
        // A time-out for each call would not cover the calls that the client makes within it.
        settings.put("default.api.timeout.ms", Long.toString(Cluster.TIMEOUT.toMillis()));
        settings.put("request.timeout.ms", Long.toString(Cluster.TIMEOUT.toMillis()));
        return settings;
    }

    /** For a member of the group. */
    public Map<String, Object> member(String name) {
        Map<String, String> defaults = new HashMap<>(FETCH_DEFAULTS);
        defaults.putAll(MEMBER_DEFAULTS);
        if (!"consumer".equalsIgnoreCase(given.get("group.protocol"))) {
            defaults.putAll(CLASSIC_MEMBER_DEFAULTS);
        }
        Map<String, Object> settings = over(defaults, name);
        settings.put("enable.auto.commit", "false");
        // The client would also follow the operator's choice, and in silence, when an offset has left the log.
        settings.put("auto.offset.reset", "none");
        return settings;
    }

    /** Where a group begins in a partition for which it has no offset. Empty if the operator wants that to be an error. */
    public Optional<OffsetSpec> firstOffset() {
        AutoOffsetResetStrategy choice = AutoOffsetResetStrategy.fromString(
                given.getOrDefault("auto.offset.reset", "earliest").trim());
        return switch (choice.type()) {
            case EARLIEST -> Optional.of(OffsetSpec.earliest());
            case LATEST -> Optional.of(OffsetSpec.latest());
            case BY_DURATION -> choice.timestamp().map(OffsetSpec::forTimestamp);
            case NONE -> Optional.empty();
        };
    }

    /** For a consumer outside any group, which polls one record at a time. */
    public Map<String, Object> reader(String name) {
        Map<String, Object> settings = over(FETCH_DEFAULTS, name);
        settings.keySet().removeAll(MEMBERSHIP);
        settings.putAll(READER_RULES);
        return settings;
    }

    public Map<String, Object> producer(String name, ProducerKind kind) {
        Map<String, String> defaults = new HashMap<>(PRODUCER_DEFAULTS);
        defaults.put("max.request.size", Integer.toString(kind.maxRequestBytes));
        defaults.put("compression.type", kind.compression);
        Map<String, Object> settings = over(defaults, name);
        settings.putAll(PRODUCER_RULES);
        return settings;
    }

    /** For a member of a stream's group. It never reads what was not committed, whatever the operator has chosen for jobs. */
    public Map<String, Object> streamMember(String group, Duration maxPollInterval) {
        Map<String, String> defaults = new HashMap<>(FETCH_DEFAULTS);
        defaults.putAll(CLASSIC_MEMBER_DEFAULTS);
        defaults.put("max.poll.records", "2048");
        // A partition that is resumed waits for the fetch that is under way.
        defaults.put("fetch.max.wait.ms", "50");
        Map<String, Object> settings = inStreamGroup(over(defaults, group), group);
        settings.put("max.poll.interval.ms", Long.toString(maxPollInterval.toMillis()));
        return settings;
    }

    /** For a consumer that reads a stream's offsets and its changelog, and does not join its group. */
    public Map<String, Object> streamRestorer(String name, String group) {
        Map<String, Object> settings = inStreamGroup(reader(name), group);
        // Warpline wrote these records, and a fetch's worth of them fits the heap.
        settings.put("max.poll.records", "10000");
        return settings;
    }

    /**
     * For a stream that may hold {@code bufferBytes} of records in all.
     *
     * @param maxGroupBytes bounds what the producer sends to one partition at once, whatever the operator has set
     */
    public Map<String, Object> streamProducer(
            String transactionalId, int maxRecordBytes, long bufferBytes, int maxGroupBytes) {
        long memoryBytes = Math.max(bufferBytes / 4, 2L * maxRecordBytes);
        Map<String, String> defaults = new HashMap<>(PRODUCER_DEFAULTS);
        defaults.putAll(STREAM_PRODUCER_DEFAULTS);
        defaults.put("max.request.size", Integer.toString(maxRecordBytes));
        defaults.put("buffer.memory", Long.toString(memoryBytes));
        defaults.put("batch.size", Long.toString(memoryBytes / STREAM_GROUPS));
        Map<String, Object> settings = over(defaults, transactionalId);
        settings.put(
                "batch.size",
                Long.toString(Math.min(
                        maxGroupBytes,
                        Long.parseLong(
                                String.valueOf(settings.get("batch.size")).trim()))));
        settings.putAll(PRODUCER_RULES);
        settings.put("enable.idempotence", "true");
        settings.put("transactional.id", transactionalId);
        return settings;
    }

    public Duration transactionTimeout() {
        return Duration.ofMillis(Long.parseLong(given.getOrDefault(
                        TRANSACTION_TIMEOUT, requireNonNull(STREAM_PRODUCER_DEFAULTS.get(TRANSACTION_TIMEOUT)))
                .trim()));
    }

    private static Map<String, Object> inStreamGroup(Map<String, Object> settings, String group) {
        settings.keySet().removeAll(MEMBERSHIP);
        settings.putAll(Map.of(
                "group.id",
                group,
                "enable.auto.commit",
                "false",
                "auto.offset.reset",
                "none",
                "isolation.level",
                "read_committed"));
        return settings;
    }

    private Map<String, Object> over(Map<String, String> defaults, String clientName) {
        Map<String, Object> settings = new HashMap<>(DEFAULTS);
        if (valuesOf(TOKEN_URL).findAny().isPresent()) {
            settings.putAll(OAUTH_DEFAULTS);
        }
        settings.putAll(defaults);
        settings.putAll(given);
        settings.put("client.id", "warpline-" + given.getOrDefault("client.id", clientName));
        return settings;
    }

    private Stream<String> valuesOf(String... names) {
        return Stream.of(names).map(name -> given.getOrDefault(name, "").trim()).filter(value -> !value.isEmpty());
    }

    private static void allow(String property, Stream<String> sources) {
        System.setProperty(
                property,
                Stream.concat(Stream.ofNullable(System.getProperty(property)), sources)
                        .collect(Collectors.joining(",")));
    }
}
