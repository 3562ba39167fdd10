package io.warpline.kafka.streams;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Futures;
import io.warpline.kafka.client.Sender;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Commits a stream's batches in their order, on a thread of its own, so that the next ones run meanwhile. A transaction is open only
 * while records are being written, never while they are computed. It takes all the batches that are waiting, so transactions are short
 * under light load and large under heavy load.
 *
 * <p>After a failure it writes nothing until it is {@linkplain #resume resumed}, since the batches behind a failed one build on its state.
 */
final class TransactionWriter implements AutoCloseable {
    /** A transaction takes no further batch after this. */
    private static final Duration FILL_TIME = Duration.ofMillis(100);

    /** What became of the oldest batches that had no outcome yet. */
    sealed interface Outcome {}

    record Committed(int batches, Duration took) implements Outcome {}

    /** {@code isAborted} is false if nobody knows whether it was committed. */
    record Failed(int batches, Throwable cause, boolean isAborted) implements Outcome {}

    private final StreamRunner stream;
    private final KafkaProducer<byte[], byte[]> producer;
    private final BlockingQueue<Delivery> waiting = new LinkedBlockingQueue<>();
    private final BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
    private final Semaphore resumed = new Semaphore(0);
    private final AtomicReference<@Nullable Exception> sendFailure = new AtomicReference<>();
    private final Callback onSent = (sent, failure) -> {
        if (failure != null) {
            sendFailure.compareAndSet(
                    null,
                    Sender.isMissingTopic(failure)
                            ? Problem.of(Code.UNAVAILABLE, "The topic %s does not exist.", sent.topic())
                            : failure);
        }
    };
    private final Metric splits;
    private final Thread thread;

    /** The brokers refuse the offsets, and with them the transaction, of a member that the group has moved on from. */
    private volatile @Nullable ConsumerGroupMetadata member;

    TransactionWriter(StreamRunner stream) {
        StreamContext context = stream.context;
        this.stream = stream;
        this.producer = new KafkaProducer<>(context.settings()
                .streamProducer(
                        context.names().transactionalIdOf(stream.key),
                        context.maxRecordBytes(),
                        stream.bufferBytes(),
                        stream.maxGroupBytes));
        this.splits = producer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("batch-split-total"))
                .findAny()
                .orElseThrow();
        try {
            // It also settles any transaction that this process's last producer left in doubt.
            producer.initTransactions();
        } catch (RuntimeException e) {
            producer.close(Duration.ZERO);
            throw e;
        }
        this.thread = Thread.ofPlatform()
                .daemon()
                .name("stream-writer-" + stream.key.name())
                .start(this::run);
    }

    /** See {@link Sender#announce}. */
    void announce(String topic) {
        Sender.announce(() -> producer, topic);
    }

    /** Whether a topic has refused a group of records for its size. The producer then regroups them to the same size, and tries that for minutes. */
    boolean groupsTooMany() {
        return splits.metricValue() instanceof Double count && count > 0;
    }

    void setMember(ConsumerGroupMetadata metadata) {
        member = metadata;
    }

    /** The caller bounds how many wait. */
    void add(Delivery delivery) {
        waiting.add(delivery);
    }

    /** Null if there is none within that time. */
    @Nullable
    Outcome nextOutcome(Duration patience) {
        try {
            return outcomes.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Goes on after a failure, without the batches that were waiting. */
    void resume() {
        waiting.clear();
        resumed.release();
    }

    /** An open transaction is left for the next producer or the brokers to abort. */
    @Override
    public void close() {
        thread.interrupt();
        producer.close(Duration.ZERO);
    }

    private void run() {
        try {
            while (true) {
                Outcome outcome = write(waiting.take());
                outcomes.add(outcome);
                if (outcome instanceof Failed) {
                    resumed.acquire();
                }
            }
        } catch (InterruptedException closed) {
            // Nobody waits for the outcome.
        }
    }

    private Outcome write(Delivery first) {
        long beganNanos = System.nanoTime();
        List<Delivery> deliveries = new ArrayList<>();
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        sendFailure.set(null);
        boolean isCommitting = false;
        try {
            producer.beginTransaction();
            for (Delivery next = first;
                    next != null;
                    next = System.nanoTime() - beganNanos < FILL_TIME.toNanos() ? waiting.poll() : null) {
                deliveries.add(next);
                send(next);
                next.addOffsetsTo(offsets);
            }
            producer.sendOffsetsToTransaction(offsets, requireNonNull(member));
            producer.flush();
            requireNoSendFailure();
            isCommitting = true;
            producer.commitTransaction();
        } catch (RuntimeException | OutOfMemoryError e) {
            return new Failed(
                    deliveries.size(), Objects.requireNonNullElse(sendFailure.get(), e), !isCommitting && abort());
        }
        deliveries.forEach(stream::count);
        return new Committed(deliveries.size(), Duration.ofNanos(System.nanoTime() - beganNanos));
    }

    /** Handing a record to the producer takes longer than any other step of a stream that one thread must do, so two share it. */
    private void send(Delivery delivery) {
        CompletableFuture<?> states = CompletableFuture.runAsync(
                () -> delivery.forEachState(stream.topics.changelog, this::send), Thread::startVirtualThread);
        try {
            delivery.forEachResult(stream.key, stream.context.deadLettersTopic(), this::send);
        } finally {
            Futures.join(states);
        }
    }

    /** It stops at the first failure, since each record for a missing topic would wait for it anew. */
    private void send(ProducerRecord<byte[], byte[]> record) {
        var _ = producer.send(record, onSent);
        requireNoSendFailure();
    }

    private void requireNoSendFailure() {
        Exception failure = sendFailure.get();
        if (failure != null) {
            throw new KafkaException(failure);
        }
    }

    private boolean abort() {
        try {
            producer.abortTransaction();
            return true;
        } catch (RuntimeException fatal) {
            return false;
        }
    }
}
