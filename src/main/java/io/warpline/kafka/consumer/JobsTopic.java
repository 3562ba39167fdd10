package io.warpline.kafka.consumer;

import io.smallrye.reactive.messaging.kafka.impl.ReactiveKafkaConsumer;
import io.warpline.kafka.client.ClientSettings;
import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.record.JobRecord;
import io.warpline.problem.Backoff;
import io.warpline.service.background.BackgroundJob;
import io.warpline.service.background.ConsumedJobs;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Consumes the jobs topic, with one consumer after another. */
public final class JobsTopic {
    private static final Logger LOG = Logger.getLogger(JobsTopic.class);

    /** What one poll may hold, once decompressed. It is well above what a fetch of uncompressed records brings. */
    private static final long MAX_POLL_BYTES = Math.min(32 << 20, BulkyReader.MAX_RECORD_BYTES);

    /** For the step under way, and the last commit. */
    private static final Duration LEAVING_TIMEOUT = Cluster.TIMEOUT.multipliedBy(2);

    public interface Answerer {
        /** Returns when the broker has acknowledged everything, or throws a CancellationException to leave the record unanswered. */
        void deliver(JobRecord record, BackgroundJob job, BackgroundJob.End end);
    }

    private record Session(
            ReactiveKafkaConsumer<byte[], byte[]> channel,
            Poller poller,
            RecordDispatcher dispatcher,
            Throttle throttle,
            CompletableFuture<?> loop) {}

    final String name;
    final ClientSettings settings;
    final Cluster cluster;
    final Handover handover = new Handover();

    private final Function<Map<String, Object>, ReactiveKafkaConsumer<byte[], byte[]>> opener;
    private final long bufferBytes;
    private final ConsumedJobs jobs;
    private final Answerer answerer;
    private volatile @Nullable Session session;

    /** The consumer pauses while {@code bufferBytes} of records are unanswered. */
    public JobsTopic(
            String name,
            ClientSettings settings,
            Cluster cluster,
            Function<Map<String, Object>, ReactiveKafkaConsumer<byte[], byte[]>> opener,
            long bufferBytes,
            ConsumedJobs jobs,
            Answerer answerer) {
        this.name = name;
        this.settings = settings;
        this.cluster = cluster;
        this.opener = opener;
        this.bufferBytes = bufferBytes;
        this.jobs = jobs;
        this.answerer = answerer;
    }

    /** Opens a consumer unless one is at work. Throws a {@link KafkaException} that says why it makes no progress, if so. */
    public synchronized void keepConsuming() {
        Session last = session;
        if ((last == null || last.poller().isOver()) && !jobs.isEnding()) {
            if (last != null) {
                close(last);
            }
            session = open();
        }
        Optional<KafkaException> failure =
                last == null ? Optional.empty() : last.poller().failure();
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    /** Returns the topic as it is now, and has the consumer notice if it is another one. */
    public TopicDescription describe() {
        TopicDescription description = cluster.describe(name);
        Optional.ofNullable(session).ifPresent(open -> open.poller().notice(description));
        return description;
    }

    public int partitionCount() {
        Session open = session;
        return open == null ? 0 : open.poller().partitions.states().size();
    }

    public long deletedRecords() {
        return handover.deletedRecords.get();
    }

    public long heldBytes() {
        Session open = session;
        return open == null ? 0 : open.throttle().heldBytes();
    }

    /** Waits for the results that are on their way, commits, and leaves the group. */
    public synchronized void stop(Duration patience) {
        Session last = session;
        if (last != null) {
            Backoff.await(patience, last.dispatcher()::isIdle);
            close(last);
        }
    }

    private Session open() {
        // A bad choice is reported now, and not when a partition is next added.
        var _ = settings.firstOffset();
        PollWatch watch = new PollWatch(MAX_POLL_BYTES);
        Throttle throttle = new Throttle(bufferBytes);
        // The throttle bounds it.
        BlockingQueue<Fetched> inbox = new LinkedBlockingQueue<>();
        ReactiveKafkaConsumer<byte[], byte[]> channel = opener.apply(watch.installIn(settings.member("jobs")));
        Poller poller = new Poller(channel.unwrap(), this, watch, throttle, inbox);
        RecordDispatcher dispatcher = new RecordDispatcher(poller, inbox, throttle, jobs, answerer);
        Thread.ofPlatform().daemon().name("kafka-dispatcher").start(dispatcher::run);
        CompletableFuture<?> loop = channel.runOnPollingThread(_ -> {
                    poller.run();
                })
                .subscribeAsCompletionStage();
        return new Session(channel, poller, dispatcher, throttle, loop);
    }

    private static void close(Session last) {
        last.poller().finish();
        Backoff.await(LEAVING_TIMEOUT, last.loop()::isDone);
        try {
            last.channel().close();
        } catch (RuntimeException e) {
            LOG.debug("The consumer did not close in time", e);
        }
    }
}
