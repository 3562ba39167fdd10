package io.warpline.kafka;

import static java.util.Objects.requireNonNull;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.smallrye.reactive.messaging.kafka.api.IncomingKafkaRecordBatchMetadata;
import io.warpline.service.BackgroundJob;
import io.warpline.service.Backoff;
import io.warpline.service.Solitude;
import io.warpline.service.StreamedJobs;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One consumer's records, from their poll until they are answered. Its thread starts each on a virtual thread, and runs suspects itself. */
final class Pump {
    private static final Logger LOG = Logger.getLogger(Pump.class);
    private static final Duration COMMIT_PERIOD = Duration.ofMillis(200);

    /** How long the polling thread may take over an order. It is busy for longer only when the broker is away. */
    private static final Duration POLLER_TIMEOUT = Duration.ofSeconds(10);

    private interface Blocking {
        void run(Consumer<?, ?> consumer);
    }

    private record Fetched(Tenure tenure, List<ConsumerRecord<byte[], byte[]>> records, Instant consumedAt) {
        boolean mayHoldSuspects() {
            return !tenure.isOpen() || tenure.isSuspect(records.getFirst().offset());
        }
    }

    private final KafkaClients.Source source;
    private final Partitions partitions;
    private final StreamedJobs jobs;
    private final Replies replies;
    private final Callable<String> topicId;
    private final Throttle throttle;
    private final Semaphore places;

    /** The throttle bounds it. */
    private final BlockingQueue<Fetched> inbox = new LinkedBlockingQueue<>();

    private final Cancellable subscription;
    private volatile boolean closed;

    Pump(KafkaClients clients, KafkaOptions options, StreamedJobs jobs, Replies replies, Callable<String> topicId) {
        this.source = clients.consume(options.jobsTopic());
        this.partitions = clients.partitions;
        this.jobs = jobs;
        this.replies = replies;
        this.topicId = topicId;
        this.throttle = new Throttle(source.consumer(), options.bufferBytes());
        this.places = new Semaphore(jobs.maxJobs());
        this.subscription = source.polls().subscribe().with(this::receive, this::fail);
        Thread.ofPlatform().daemon().name("kafka-pump").start(this::work);
        Thread.ofPlatform().daemon().name("kafka-commits").start(() -> {
            while (!closed) {
                commit();
                LockSupport.parkNanos(COMMIT_PERIOD.toNanos());
            }
        });
    }

    boolean isClosed() {
        return closed;
    }

    long heldBytes() {
        return throttle.heldBytes();
    }

    /** Waits for the results that are on their way, commits, and leaves the group. */
    void stop(Duration patience) {
        Backoff.await(patience, () -> places.availablePermits() == jobs.maxJobs());
        closed = true;
        run(partitions::release);
        close();
    }

    /** Call it when the pump has closed itself, before another is made. */
    void close() {
        try {
            subscription.cancel();
        } catch (RuntimeException e) {
            LOG.debug("The consumer did not close in time", e);
        }
        partitions.abandon();
    }

    private void receive(IncomingKafkaRecordBatchMetadata<byte[], byte[]> poll) {
        try {
            for (TopicPartition partition : poll.getRecords().partitions()) {
                List<ConsumerRecord<byte[], byte[]>> records = poll.getRecords().records(partition);
                if (!closed && !records.isEmpty()) {
                    partitions
                            .receive(
                                    partition,
                                    poll.getConsumerGroupGenerationId(),
                                    records.stream()
                                            .mapToLong(ConsumerRecord::offset)
                                            .toArray())
                            .ifPresent(tenure -> {
                                throttle.add(records.stream()
                                        .mapToLong(JobRecord::sizeOf)
                                        .sum());
                                inbox.add(new Fetched(tenure, records, Instant.now()));
                            });
                }
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    /** Whatever is unanswered comes again to the next consumer. */
    private void fail(Throwable cause) {
        if (!closed) {
            closed = true;
            LOG.error("The Kafka consumer has failed, and will be opened again", cause);
        }
    }

    private void work() {
        try {
            while (!closed) {
                if (inbox.isEmpty() || !inbox.element().mayHoldSuspects()) {
                    throttle.halt(jobs.isEnding());
                }
                Fetched fetched = inbox.poll(1, TimeUnit.SECONDS);
                if (fetched != null) {
                    fetched.records().forEach(record -> start(fetched.tenure(), record, fetched.consumedAt()));
                }
            }
        } catch (InterruptedException | RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    private void start(Tenure tenure, ConsumerRecord<byte[], byte[]> record, Instant consumedAt) {
        long offset = record.offset();
        if (!persevere(tenure, () -> tenure.isOpen() || open(tenure))) {
            drop(record);
        } else if (tenure.isSuspect(offset)) {
            runAlone(tenure, record, consumedAt);
        } else if (persevere(tenure, () -> tenure.covers(offset) || (commit() && tenure.covers(offset)))) {
            places.acquireUninterruptibly();
            Thread.startVirtualThread(() -> answer(tenure, record, consumedAt, BackgroundJob::run));
        } else {
            drop(record);
        }
    }

    /** The consumer is paused meanwhile, so that the commit before each suspect need not wait for a poll. */
    private void runAlone(Tenure tenure, ConsumerRecord<byte[], byte[]> record, Instant consumedAt) {
        long offset = record.offset();
        AtomicReference<Solitude.@Nullable Turn> turn = new AtomicReference<>();
        throttle.halt(true);
        // The place comes first, since the jobs that hold the others cannot end during a turn.
        places.acquireUninterruptibly();
        if (persevere(tenure, () -> {
            turn.set(tenure.isFirstUnanswered(offset) ? takeTurn(tenure) : null);
            return turn.get() != null;
        })) {
            try (Solitude.Turn taken = requireNonNull(turn.get())) {
                answer(tenure, record, consumedAt, job -> {
                    try {
                        return job.runAlone(taken, tenure.deathsAt(offset));
                    } finally {
                        if (!jobs.isEnding()) {
                            tenure.setAlone(false);
                        }
                    }
                });
            }
        } else {
            drop(record);
            places.release();
        }
    }

    /** Null unless no other job runs, and the broker has on record that the first unanswered one does. */
    private Solitude.@Nullable Turn takeTurn(Tenure tenure) {
        Solitude.Turn turn = jobs.solitude().awaitTurn().orElse(null);
        if (turn == null) {
            return null;
        }
        tenure.setAlone(true);
        if (commit() && !tenure.hasEnded()) {
            return turn;
        }
        tenure.setAlone(false);
        turn.close();
        return null;
    }

    private void answer(
            Tenure tenure,
            ConsumerRecord<byte[], byte[]> consumed,
            Instant consumedAt,
            Function<BackgroundJob, BackgroundJob.End> run) {
        try {
            JobRecord record = new JobRecord(consumed, tenure.idOf(consumed.offset()));
            try (BackgroundJob job = jobs.open(
                    record.label(), record::heading, record.encoding(), record.body(), consumedAt, record.trace())) {
                replies.deliver(record, job, run.apply(job));
            }
            tenure.answered(consumed.offset());
        } catch (CancellationException stopping) {
            LOG.debugf("Offset %d of %s is left to another process", consumed.offset(), tenure.partition);
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        } finally {
            drop(consumed);
            places.release();
        }
    }

    private void drop(ConsumerRecord<byte[], byte[]> record) {
        throttle.add(-JobRecord.sizeOf(record));
    }

    /** Tries until the step succeeds. Returns false once the partition's records are no longer to be started here. */
    private boolean persevere(Tenure tenure, BooleanSupplier step) {
        for (Backoff backoff = new Backoff(); !closed && !tenure.hasEnded(); backoff.pause()) {
            if (jobs.isEnding()) {
                throttle.halt(true);
                return false;
            }
            if (step.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }

    private boolean open(Tenure tenure) {
        try {
            String id = topicId.call();
            return run(consumer -> partitions.open(consumer, tenure, id));
        } catch (Exception e) {
            LOG.debug("The topic cannot be described", e);
            return false;
        }
    }

    private boolean commit() {
        return order(partitions::commit);
    }

    /** Starts work on the polling thread, and returns whether it succeeded. */
    private boolean order(Function<Consumer<byte[], byte[]>, CompletableFuture<Boolean>> work) {
        try {
            return source.consumer()
                    .runOnPollingThread(work)
                    .chain(Uni.createFrom()::completionStage)
                    .await()
                    .atMost(POLLER_TIMEOUT);
        } catch (RuntimeException e) {
            LOG.debug("The broker did not answer", e);
            return false;
        }
    }

    private boolean run(Blocking work) {
        return order(consumer -> {
            work.run(consumer);
            return CompletableFuture.completedFuture(true);
        });
    }
}
