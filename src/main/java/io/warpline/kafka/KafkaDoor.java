package io.warpline.kafka;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.warpline.problem.Outage;
import io.warpline.service.JobService;
import io.warpline.service.StreamedJobs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.jspecify.annotations.Nullable;

/** Watches the broker, and keeps a consumer open whenever it can be reached. Nothing here holds up the start of the service. */
public final class KafkaDoor {
    private static final Duration PROBE_PERIOD = Duration.ofSeconds(2);
    private static final int PROBE_TIMEOUT_MILLIS = 3000;

    private final KafkaClients clients;
    private final KafkaOptions options;
    private final StreamedJobs jobs;
    private final Outage broker = Outage.untilReached("kafka");
    private final Outage results = new Outage("kafka-results");
    private final Counter undeliveredDeadLetters;
    private final Lag lag;

    private volatile @Nullable Admin admin;
    private @Nullable Replies replies;
    private volatile @Nullable Pump pump;

    private KafkaDoor(KafkaClients clients, KafkaOptions options, JobService service, MeterRegistry registry) {
        this.clients = clients;
        this.options = options;
        this.jobs = service.stream(options.tenant(), options.bufferBytes(), this::stop);
        this.undeliveredDeadLetters = Counter.builder("warpline.kafka.dead.letters.refused")
                .description("Records of failed jobs that the dead-letter topic would not take")
                .register(registry);
        this.lag = new Lag(clients.group(), PROBE_TIMEOUT_MILLIS);
        Gauge.builder("warpline.kafka.lag.records", lag::records)
                .description("Records of the jobs topic that the group has not committed")
                .register(registry);
        Gauge.builder("warpline.kafka.partitions", clients.partitions::count)
                .description("Partitions of the jobs topic that this replica consumes")
                .register(registry);
        Gauge.builder(
                        "warpline.kafka.buffered.bytes",
                        () -> Optional.ofNullable(pump).map(Pump::heldBytes).orElse(0L))
                .description("Records that are consumed and not yet answered")
                .register(registry);
    }

    public static KafkaDoor open(
            KafkaClients clients, KafkaOptions options, JobService service, MeterRegistry registry) {
        KafkaDoor door = new KafkaDoor(clients, options, service, registry);

        Thread.ofPlatform().daemon().name("kafka-door").start(door::watch);
        return door;
    }

    /** What can be down. */
    public List<Outage> outages() {
        return List.of(broker, results);
    }

    private void watch() {
        while (!jobs.isEnding()) {
            try {
                admin().describeCluster(new DescribeClusterOptions().timeoutMs(PROBE_TIMEOUT_MILLIS))
                        .clusterId()
                        .get();
                keepConsuming();
                TopicDescription topic = describeTopic();
                broker.end();
                lag.measure(admin(), topic);
            } catch (ExecutionException | RuntimeException e) {
                broker.begin(e);
                lag.forget();
            } catch (InterruptedException e) {
                return;
            }
            LockSupport.parkNanos(PROBE_PERIOD.toNanos());
        }
    }

    private Admin admin() {
        Admin made = admin;
        if (made == null) {
            made = clients.admin();
            admin = made;
        }
        return made;
    }

    private TopicDescription describeTopic() throws ExecutionException, InterruptedException {
        String topic = options.jobsTopic();
        return requireNonNull(admin().describeTopics(
                                List.of(topic), new DescribeTopicsOptions().timeoutMs(PROBE_TIMEOUT_MILLIS))
                        .topicNameValues()
                        .get(topic))
                .get();
    }

    private synchronized void keepConsuming() {
        if (replies == null) {
            Sender resultSender = new Sender(clients.produce("results", "none"), results, jobs::isEnding);
            resultSender.announce(options.resultsTopic());
            // A job that came compressed may fit a topic in no other way.
            replies = new Replies(
                    options,
                    resultSender,
                    new Sender(clients.produce("dead-letters", "lz4"), results, jobs::isEnding),
                    undeliveredDeadLetters);
        }
        Pump last = pump;
        if ((last == null || last.isClosed()) && !jobs.isEnding()) {
            if (last != null) {
                last.close();
            }
            pump = new Pump(
                    clients,
                    options,
                    jobs,
                    replies,
                    () -> describeTopic().topicId().toString());
        }
    }

    private synchronized void stop(Duration patience) {
        Optional.ofNullable(pump).ifPresent(last -> last.stop(patience));
        Optional.ofNullable(admin).ifPresent(client -> client.close(Duration.ZERO));
    }
}
