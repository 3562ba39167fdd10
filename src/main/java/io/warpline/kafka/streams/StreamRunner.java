package io.warpline.kafka.streams;

import io.warpline.device.Budget;
import io.warpline.kafka.client.Cluster;
import io.warpline.problem.Backoff;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.registry.SavedStream;
import io.warpline.service.streams.StreamListener;
import io.warpline.service.streams.StreamStatus;
import io.warpline.store.StreamRows;
import io.warpline.stream.StreamDefinition;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * One stream in this process, from when it hears of it until it is deleted. It has threads and clients of its own, so nothing that
 * happens to it holds up another. Whenever those fail it starts them anew, and takes its state from the changelog again.
 */
final class StreamRunner {
    private static final Duration MEASURE_PERIOD = Duration.ofSeconds(2);
    private static final Duration LEAVE_TIME = Duration.ofSeconds(1);

    /** A loop that has run for this long was sound, so the pauses between tries begin anew. */
    private static final Duration SOUND_TIME = Duration.ofSeconds(10);

    /** All streams' records that have not been committed may take about one part in this many of the heap. */
    private static final int HEAP_SHARE = 8;

    private static final int MAX_GROUP_BYTES = 256 << 10;
    private static final long MIN_BUFFER_BYTES = 1 << 20;
    private static final long MAX_BUFFER_BYTES = 128 << 20;

    final StreamContext context;
    final StreamRows.Key key;
    final StreamTopics topics;
    final StreamHealth health;
    final Budget stateBudget;

    /** It outlasts a failure, since too large a batch may have been the cause. */
    final BatchSize batchSize = new BatchSize();

    /** The most that the producer sends to one partition at once. It falls if a topic takes less. */
    int maxGroupBytes = MAX_GROUP_BYTES;

    /** How long the group waits for a member to poll. It is short, since a rebalance that goes wrong takes as long, and rises if a batch needs that. */
    Duration pollInterval = Duration.ofMinutes(1);

    final PollLimit pollLimit = new PollLimit();
    private final StreamListener.Watcher watcher;
    private final Thread thread;
    private volatile StreamTopics.@Nullable Progress progress;

    StreamRunner(StreamContext context, StreamRows.Key key) {
        this.context = context;
        this.key = key;
        this.topics = new StreamTopics(context, key);
        this.health = new StreamHealth(key);
        this.stateBudget = context.streams().newStateBudget(key.tenant());
        this.watcher = context.listener().watch(key.tenant(), key.name(), this::status);
        this.thread = Thread.ofPlatform().daemon().name("stream-" + key.name()).unstarted(this::run);
    }

    void start() {
        if (!context.settings().hasBrokers()) {
            health.fail(
                    StreamHealth.Part.BROKERS,
                    Problem.of(Code.UNAVAILABLE, "KAFKA_BOOTSTRAP_SERVERS is not set, so no stream can run."));
            return;
        }
        thread.start();
        Thread.startVirtualThread(() -> {
            while (current() != null) {
                LockSupport.parkNanos(MEASURE_PERIOD.toNanos());
                measure();
            }
        });
    }

    /** The stream's latest version. Null if it has been deleted, or the service is stopping. */
    @Nullable
    SavedStream current() {
        return context.streams().isEnding()
                ? null
                : context.streams().registry().lookUp(key);
    }

    StreamStatus status() {
        SavedStream saved = context.streams().registry().lookUp(key);
        return health.status(
                saved != null && !saved.isDamaged() && saved.definition().isPaused(), progress, stateBudget);
    }

    /** Asks the brokers how far the stream has come. */
    void measure() {
        SavedStream saved = current();
        if (saved == null || !context.settings().hasBrokers()) {
            return;
        }
        try {
            context.cluster().requireReachable();
            progress = topics.measure(saved);
            health.recover(StreamHealth.Part.BROKERS);
        } catch (UnknownTopicOrPartitionException e) {
            progress = null;
            // Until the loop has asked for a source that is new, the brokers may still make it.
            if (topics.source() != null) {
                health.fail(StreamHealth.Part.BROKERS, e);
            }
        } catch (CancellationException replaced) {
            progress = null;
        } catch (RuntimeException e) {
            progress = null;
            health.fail(StreamHealth.Part.BROKERS, e);
        }
    }

    /** How much it may hold of records that it has not committed, with their results. */
    long bufferBytes() {
        return Math.clamp(
                Runtime.getRuntime().maxMemory()
                        / HEAP_SHARE
                        / Math.max(1, context.streams().registry().all().size()),
                MIN_BUFFER_BYTES,
                MAX_BUFFER_BYTES);
    }

    /** Of a batch that has been committed. */
    void count(Delivery delivery) {
        watcher.committed(delivery.timestamps(), System.currentTimeMillis());
        health.records.addAndGet(delivery.recordCount());
        delivery.batch.problems().forEach(problem -> {
            watcher.refused(problem.code());
            health.deadLetters.incrementAndGet();
            var _ = health.note(problem);
        });
    }

    void countMissed(TopicPartition partition, long records) {
        if (records > 0) {
            watcher.missed(records);
            var _ = health.note(Problem.of(
                    Code.NOT_FOUND,
                    "%d records of %s were deleted before the stream had read them.",
                    records,
                    partition));
        }
    }

    /** Call it once the stream has been deleted. Its threads end by themselves. */
    void stopWatching() {
        watcher.close();
    }

    boolean isAlive() {
        return thread.isAlive();
    }

    private void run() {
        Backoff backoff = new Backoff();
        for (SavedStream saved = current(); saved != null; saved = current()) {
            long beganNanos = System.nanoTime();
            try {
                consume(saved);
            } catch (CancellationException | OffsetOutOfRangeException e) {
                // Nothing is wrong that the next loop will not put right.
            } catch (RuntimeException | OutOfMemoryError e) {
                if (ExceptionUtils.indexOfType(e, OutOfMemoryError.class) >= 0) {
                    batchSize.shrink(batchSize.limit());
                }
                // A quick failure may only mean that a topic was made a moment ago.
                boolean mayPass = e instanceof KafkaException
                        && !backoff.isLong()
                        && System.nanoTime() - beganNanos < Cluster.TIMEOUT.toNanos();
                if (current() != null && !mayPass) {
                    health.fail(StreamHealth.Part.RECORDS, e);
                }
            }
            if (System.nanoTime() - beganNanos > SOUND_TIME.toNanos()) {
                backoff = new Backoff();
            }
            backoff.pause();
        }
    }

    private void consume(SavedStream saved) {
        StreamDefinition definition = saved.definition();
        context.streams().requireTopicsAllowed(saved);
        context.cluster().requireReachable();
        KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(context.settings().streamMember(topics.group, pollInterval), pollLimit, pollLimit);
        try {
            // A broker that makes topics on first use does so now.
            var _ = consumer.partitionsFor(definition.source().topic(), Cluster.TIMEOUT);
            Source source = topics.describe(saved);
            if (source.hasChangelog()) {
                topics.openChangelog(source);
            }
            try (TransactionWriter writer = new TransactionWriter(this)) {
                new StreamLoop(this, source, consumer, writer).run();
            }
        } finally {
            consumer.close(CloseOptions.timeout(LEAVE_TIME));
        }
    }
}
