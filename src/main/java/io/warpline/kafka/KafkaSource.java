package io.warpline.kafka;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.warpline.kafka.client.ClientSettings;
import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.client.Sender;
import io.warpline.kafka.consumer.JobsTopic;
import io.warpline.kafka.consumer.Lag;
import io.warpline.kafka.replay.DeadLetters;
import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import io.warpline.service.background.ConsumedJobs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Watches the broker, and keeps a consumer open whenever it can be reached. Nothing here holds up the start of the service. */
public final class KafkaSource {
    private static final Duration PROBE_PERIOD = Duration.ofSeconds(2);

    private final ClientSettings settings;
    private final KafkaOptions options;
    private final ConsumedJobs jobs;
    private final Cluster cluster;
    private final Sender sender;
    private final JobsTopic jobsTopic;
    private final DeadLetters deadLetters;

    /** Of anything that consuming needs: the brokers, the jobs topic and each of its partitions, and the group. */
    private final Outage consuming = Outage.untilReached("kafka");

    private final Outage results = new Outage("kafka-results");

    /** NaN while it is unknown. */
    private volatile double lagRecords = Double.NaN;

    private boolean hasAnnouncedResults;

    private KafkaSource(KafkaClients clients, KafkaOptions options, JobService service, MeterRegistry registry) {
        this.settings = clients.settings;
        this.options = options;
        this.jobs = service.openSource(options.tenant(), options.bufferBytes());
        this.cluster = clients.cluster;
        this.sender = new Sender(clients::produce, cluster, results, jobs::isEnding);
        this.jobsTopic = new JobsTopic(
                options.jobsTopic(),
                settings,
                cluster,
                clients::consume,
                options.bufferBytes(),
                jobs,
                new Replies(options, sender, clients::replica, registry));
        this.deadLetters = new DeadLetters(
                options.deadLettersTopic(), options.jobsTopic(), options.tenant(), settings, cluster, sender);
        Gauge.builder("warpline.kafka.lag.records", () -> lagRecords)
                .description("Records of the jobs topic that the group has not committed")
                .register(registry);
        FunctionCounter.builder("warpline.kafka.records.deleted", jobsTopic, JobsTopic::deletedRecords)
                .description("Records that left the jobs topic before they were consumed")
                .register(registry);
        Gauge.builder("warpline.kafka.partitions", jobsTopic::partitionCount)
                .description("Partitions of the jobs topic that this replica consumes")
                .register(registry);
        Gauge.builder("warpline.kafka.buffered.bytes", jobsTopic::heldBytes)
                .description("Records that are consumed and not yet answered")
                .register(registry);
    }

    public static KafkaSource open(
            KafkaClients clients, KafkaOptions options, JobService service, MeterRegistry registry) {
        clients.settings.allowOAuthSources();
        KafkaSource source = new KafkaSource(clients, options, service, registry);
        service.onHandOver(source::stop);
        Thread.ofPlatform().daemon().name("kafka-watcher").start(source::watch);
        return source;
    }

    /** What can be down. */
    public List<Outage> outages() {
        return List.of(consuming, results);
    }

    /** Throws a {@link Problem} unless the jobs are this tenant's. */
    public DeadLetters deadLettersFor(String tenant) {
        if (!tenant.equals(options.tenant())) {
            throw Problem.of(
                    Code.FORBIDDEN, "Dead letters are for the tenant of Kafka's jobs alone (WARPLINE_KAFKA_TENANT).");
        }
        return deadLetters;
    }

    private void watch() {
        while (!jobs.isEnding()) {
            try {
                probe();
                consuming.end();
            } catch (RuntimeException | OutOfMemoryError e) {
                consuming.begin(e);
            }
            LockSupport.parkNanos(PROBE_PERIOD.toNanos());
        }
    }

    private void probe() {
        double lag = Double.NaN;
        try {
            cluster.probe();
            if (!hasAnnouncedResults) {
                hasAnnouncedResults = true;
                sender.announce(options.resultsTopic());
            }
            jobsTopic.keepConsuming();
            lag = (double) Lag.measure(cluster, settings.group(), jobsTopic.describe());
        } finally {
            lagRecords = lag;
        }
    }

    private void stop(Duration patience) {
        jobsTopic.stop(patience);
        cluster.close();
    }
}
