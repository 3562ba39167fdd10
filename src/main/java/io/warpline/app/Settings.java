package io.warpline.app;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Every setting. In the environment, {@code maxJobs} is {@code WARPLINE_MAX_JOBS}. */
@ConfigMapping(prefix = "warpline")
public interface Settings {
    /** {@code auto}, {@code gpu}, {@code cpu}, or a list such as {@code 0,2}. */
    @WithDefault("auto")
    String devices();

    /** The largest body, and the most that its tensors may take once decoded. */
    @WithDefault("2G")
    MemorySize maxRequestSize();

    /** The most that a job's outputs may take. */
    @WithDefault("2G")
    MemorySize maxResultSize();

    /** The bytes of all tensors in flight. By default, half of what the machine or container has. */
    Optional<MemorySize> hostMemory();

    /** A ceiling for each device: a size, or a share such as {@code 50%}. By default 80% of a GPU, or 25% of the machine for the CPU. */
    Optional<String> deviceMemory();

    /** How many jobs may be in flight. */
    @WithDefault("16384")
    int maxJobs();

    /** A job whose estimated work on one device is longer is refused. */
    @WithDefault("10m")
    Duration maxJobTime();

    /** Each device's lanes for small jobs. */
    @WithDefault("2")
    int smallLanes();

    /** Each device's lanes for large jobs. */
    @WithDefault("3")
    int largeLanes();

    /** How long a client may take to send or read each mebibyte. */
    @WithDefault("60s")
    Duration transferTimeout();

    /** How long a connection is kept between requests. */
    @WithDefault("5m")
    Duration idleTimeout();

    /** Past this many connections, those that have been idle longest are closed. */
    @WithDefault("16384")
    int maxConnections();

    /** Where compiled kernels are kept. By default, in the user's cache folder. */
    Optional<Path> kernelCache();

    /** Where the embedded store lives. With a database, this replica keeps its copies of tensors there. */
    @WithDefault("data")
    Path dataDir();

    /** What each tenant's stored tensors may take. */
    @WithDefault("32G")
    MemorySize maxStoredSize();

    /** A folder of pipelines and tensors that are saved at start-up. */
    Optional<Path> preloadDir();

    /** How long accepted jobs have to finish, once the service is told to stop. */
    @WithDefault("25s")
    Duration shutdownGrace();

    /** What each tenant's asynchronous jobs may take in the store until they end. */
    @WithDefault("32G")
    MemorySize maxQueuedSize();

    /** How long an ended job, its result and its idempotency key are kept. */
    @WithDefault("24h")
    Duration retention();

    /** What each tenant's ended jobs may take. Past it, the oldest are forgotten early. */
    @WithDefault("32G")
    MemorySize maxRetainedSize();

    /** The JDBC URL of a PostgreSQL database, for replicas that share jobs, pipelines and tensors. */
    Optional<String> databaseUrl();

    /** In place of one in the URL. */
    Optional<String> databaseUser();

    /** In place of one in the URL. */
    Optional<String> databasePassword();

    /** Where those replicas share large payloads: {@code s3://BUCKET/PREFIX}, or a folder. By default, the data folder. */
    Optional<String> payloads();

    /** The address of an S3-compatible server that is not Amazon's. */
    Optional<URI> s3Endpoint();

    /** The bucket's region. */
    @WithDefault("${aws.region:us-east-1}")
    String s3Region();

    /** How long a replica may be silent before the others take over its jobs. */
    @WithDefault("15s")
    Duration lease();

    /** The topic that jobs are consumed from. */
    @WithDefault("warpline.jobs")
    String kafkaJobsTopic();

    /** The topic that results go to. */
    @WithDefault("warpline.results")
    String kafkaResultsTopic();

    /** The topic that the records of failed jobs are copied to. */
    @WithDefault("warpline.dead-letters")
    String kafkaDeadLettersTopic();

    /** A regular expression for the topics that a record may ask to be answered on. By default there are none. */
    Optional<String> kafkaReplyTopics();

    /** Larger outputs are kept as an asynchronous job's. The default fits a broker's and a client's own defaults. */
    @WithDefault("1000000")
    MemorySize kafkaMaxResultSize();

    /** The bytes of unanswered records at which the consumer pauses. Their jobs' tensors may take as much again. */
    @WithDefault("64M")
    MemorySize kafkaBufferSize();

    /** Whose jobs the records are. */
    @WithDefault("default")
    String kafkaTenant();

    /** Who gets the preloaded pipelines and tensors. By default, the tenant of Kafka's jobs. */
    Optional<List<String>> preloadTenants();

    /** {@code tenant:key,...}. {@link Admission} reads it as it was written, with no expansion. */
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

    /** Lets the service listen beyond loopback with neither keys nor tokens. */
    @WithDefault("false")
    boolean allowUnauthenticated();

    /** The public host names under which it answers without authentication. */
    Optional<List<String>> allowedHosts();

    /** With authentication, the percentage of the jobs in flight, and of their host memory, that one tenant may hold. */
    @WithDefault("75")
    int tenantShare();

    /** Writes each log record as a line of JSON. */
    @WithDefault("false")
    boolean jsonLogs();
}
