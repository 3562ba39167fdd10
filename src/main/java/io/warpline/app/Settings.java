package io.warpline.app;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.warpline.access.TenantName;
import io.warpline.device.MemoryCeiling;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.hibernate.validator.constraints.time.DurationMin;

/** Every setting. In the environment, {@code maxJobs} is {@code WARPLINE_MAX_JOBS}. A {@code long} is a size in bytes. */
@ConfigMapping(prefix = "warpline")
public interface Settings {
    String A_SECOND = "must be 1s or more";
    String TOPIC = "[\\w.-]{1,249}";
    String A_TOPIC = "must have up to 249 letters, digits, dots, dashes and underscores";
    String A_TENANT = "must have " + TenantName.RULE;

    /** {@code auto}, {@code gpu}, {@code cpu}, or a list such as {@code 0,2}. */
    @WithDefault("auto")
    String devices();

    /** The largest body, and the most that its tensors may take once decoded. */
    @WithDefault("2G")
    @Positive
    long maxRequestSize();

    /** The most that a job's outputs may take. */
    @WithDefault("2G")
    @Positive
    long maxResultSize();

    /** The bytes of all tensors in flight. By default, half of what the machine or container has. */
    Optional<@Positive Long> hostMemory();

    /** A ceiling for each device: a size, or a share such as {@code 50%}. By default 80% of a GPU, or 25% of the machine for the CPU. */
    Optional<@WithConverter(SettingValues.Ceiling.class) MemoryCeiling> deviceMemory();

    /** How many jobs may be in flight. */
    @WithDefault("16384")
    @Positive
    int maxJobs();

    /** A job whose estimated work on one device is longer is refused. */
    @WithDefault("10m")
    @DurationMin(millis = 1, message = "must be 1ms or more")
    Duration maxJobTime();

    /** Each device's lanes for small jobs. */
    @WithDefault("2")
    @Positive
    int smallLanes();

    /** Each device's lanes for large jobs. */
    @WithDefault("3")
    @Positive
    int largeLanes();

    /** How long a client may take to send or read each mebibyte. */
    @WithDefault("60s")
    @DurationMin(seconds = 1, message = A_SECOND)
    Duration transferTimeout();

    /** How long a connection is kept between requests. */
    @WithDefault("5m")
    @DurationMin(seconds = 1, message = A_SECOND)
    Duration idleTimeout();

    /** Past this many connections, those that have been idle longest are closed. */
    @WithDefault("16384")
    @Positive
    int maxConnections();

    /** A Unix socket to listen on too, over which clients on this machine can share memory. */
    Optional<Path> socket();

    /** Where compiled kernels are kept. By default, in the user's cache folder. */
    Optional<Path> kernelCache();

    /** Where the embedded store lives. With a database, this replica keeps its copies of tensors there. */
    @WithDefault("data")
    Path dataDir();

    /** What each tenant's stored tensors may take. */
    @WithDefault("32G")
    @Positive
    long maxStoredSize();

    /** Folders of pipelines, tensors and streams that are saved at start-up, in order. */
    Optional<List<Path>> preloadDir();

    /** How long accepted jobs have to finish, once the service is told to stop. */
    @WithDefault("25s")
    @DurationMin(message = "must not be negative")
    Duration shutdownGrace();

    /** What each tenant's asynchronous jobs may take in the store until they end. */
    @WithDefault("32G")
    @Positive
    long maxQueuedSize();

    /** How long an ended job, its result and its idempotency key are kept. */
    @WithDefault("24h")
    @DurationMin(seconds = 1, message = A_SECOND)
    Duration retention();

    /** What each tenant's results may take, counted from acceptance. Past it, fetched ones are forgotten early, and new jobs are refused. */
    @WithDefault("32G")
    @Positive
    long maxRetainedSize();

    /** The JDBC URL of a PostgreSQL database, for replicas that share jobs, pipelines and tensors. */
    Optional<
                    @Pattern(
                            regexp = "jdbc:postgresql://[^/@]*/[^/?]*(\\?.*)?",
                            message = "must be written as jdbc:postgresql://HOST:PORT/DATABASE")
                    String>
            databaseUrl();

    /** In place of one in the URL. */
    Optional<String> databaseUser();

    /** In place of one in the URL. */
    Optional<String> databasePassword();

    /** Where those replicas share large payloads: {@code s3://BUCKET/PREFIX}, or a folder. By default, the data folder. */
    Optional<
                    @Pattern(
                            regexp = "s3://[^/]+(/.*)?|(?!.*://).*",
                            message = "must be s3://BUCKET, s3://BUCKET/PREFIX or a folder")
                    String>
            payloads();

    /** The address of an S3-compatible server that is not Amazon's. */
    Optional<URI> s3Endpoint();

    /** The bucket's region. By default {@code AWS_REGION}, or {@code us-east-1}. */
    Optional<String> s3Region();

    /** How long a replica may be silent before the others take over its jobs. */
    @WithDefault("15s")
    @DurationMin(seconds = 1, message = A_SECOND)
    Duration lease();

    /** The topic that jobs are consumed from. */
    @WithDefault("warpline.jobs")
    @Pattern(regexp = TOPIC, message = A_TOPIC)
    String kafkaJobsTopic();

    /** The topic that results go to. */
    @WithDefault("warpline.results")
    @Pattern(regexp = TOPIC, message = A_TOPIC)
    String kafkaResultsTopic();

    /** The topic that the records of failed jobs are copied to. */
    @WithDefault("warpline.dead-letters")
    @Pattern(regexp = TOPIC, message = A_TOPIC)
    String kafkaDeadLettersTopic();

    /** A regular expression for the topics that a record may ask to be answered on. By default there are none. */
    Optional<java.util.regex.Pattern> kafkaReplyTopics();

    /** Larger outputs of a job are kept as an asynchronous job's, and those of a stream refused. The default fits a broker's and a client's own defaults. */
    @WithDefault("1000000")
    @Positive
    long kafkaMaxResultSize();

    /** The bytes of unanswered records at which the consumer pauses. Their jobs' tensors may take as much again. */
    @WithDefault("64M")
    @Positive
    long kafkaBufferSize();

    /** With authentication, a regular expression for the topics that a tenant's streams may use. */
    @WithDefault("{tenant}\\..*")
    @WithConverter(SettingValues.TopicPattern.class)
    String kafkaStreamTopics();

    /** What the state of all streams' keys may take in this process. By default, half of the heap. */
    Optional<@Positive Long> kafkaStreamStateSize();

    /** The schema registry for Avro records that name their schema. */
    Optional<URI> kafkaSchemaRegistry();

    /** For its basic authentication. */
    Optional<String> kafkaSchemaRegistryUser();

    /** For the same. */
    Optional<String> kafkaSchemaRegistryPassword();

    /** Whose jobs the records are. */
    @WithDefault("default")
    @Pattern(regexp = TenantName.PATTERN, message = A_TENANT)
    String kafkaTenant();

    /** Who gets the preloaded pipelines and tensors. By default, the tenant of Kafka's jobs. */
    Optional<List<@Pattern(regexp = TenantName.PATTERN, message = A_TENANT) String>> preloadTenants();

    /** {@code tenant:key,...}. */
    Optional<String> apiKeys();

    /** A file with more of them, one on each line. It is read again when it changes. */
    Optional<Path> apiKeysFile();

    /** The OpenID Connect issuer whose access tokens are accepted. */
    Optional<String> oidcIssuer();

    /** What their {@code aud} must hold. */
    Optional<String> oidcAudience();

    /** The claim that names the tenant. */
    @WithDefault("sub")
    String oidcTenantClaim();

    /** With authentication, only the bearer of this key gets metrics that name tenants and pipelines. */
    Optional<String> metricsKey();

    /** Lets the service listen beyond loopback with neither keys nor tokens. */
    @WithDefault("false")
    boolean allowUnauthenticated();

    /** The public host names under which it answers without authentication. */
    Optional<List<String>> allowedHosts();

    /** With authentication, the percentage of the jobs in flight, and of their host memory, that one tenant may hold. */
    @WithDefault("75")
    @Positive
    @Max(100)
    int tenantShare();

    /** Writes each log record as a line of JSON. */
    @WithDefault("false")
    boolean jsonLogs();

    default boolean authenticates() {
        return apiKeys().isPresent()
                || apiKeysFile().isPresent()
                || oidcIssuer().isPresent();
    }

    @AssertTrue(
            message =
                    "WARPLINE_OIDC_ISSUER and WARPLINE_OIDC_AUDIENCE go together. Without an audience, tokens that were meant for any other service would do.")
    default boolean hasIssuerAndAudienceOrNeither() {
        return oidcIssuer().isPresent() == oidcAudience().isPresent();
    }

    @AssertTrue(
            message =
                    "WARPLINE_PAYLOADS, WARPLINE_DATABASE_USER and WARPLINE_DATABASE_PASSWORD are for replicas that share a database. Set WARPLINE_DATABASE_URL too, or none of them.")
    default boolean hasDatabaseIfItsSettings() {
        return databaseUrl().isPresent()
                || Stream.of(payloads(), databaseUser(), databasePassword()).allMatch(Optional::isEmpty);
    }

    @AssertTrue(
            message =
                    "WARPLINE_KAFKA_JOBS_TOPIC, WARPLINE_KAFKA_RESULTS_TOPIC and WARPLINE_KAFKA_DEAD_LETTERS_TOPIC must be three different topics.")
    default boolean hasThreeTopics() {
        return Stream.of(kafkaJobsTopic(), kafkaResultsTopic(), kafkaDeadLettersTopic())
                        .distinct()
                        .count()
                == 3;
    }
}
