package io.warpline.kafka.client;

import io.warpline.problem.Backoff;
import io.warpline.problem.Causes;
import io.warpline.problem.Outage;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Header;
import org.jboss.logging.Logger;

/** Sends records, and waits for the brokers' verdict. Each call throws a {@link CancellationException} if the service stops first. */
public final class Sender {
    private static final Logger LOG = Logger.getLogger(Sender.class);

    /** A topic that fails a record so often, while the brokers answer, has refused it. The producer retries within each try. */
    private static final int MAX_TRIES = 2;

    /** More than Kafka adds to a record, and to each of its headers. */
    private static final int RECORD_OVERHEAD_BYTES = 128;

    private static final int HEADER_OVERHEAD_BYTES = 10;

    public sealed interface Verdict {}

    public record Acknowledged() implements Verdict {}

    /** The topic takes records, but not this one. */
    public record RecordRefused(String reason) implements Verdict {}

    /** The topic is missing, is closed to this client, or fails for a reason that is not the record's size or key. */
    public record TopicRefused(String reason) implements Verdict {}

    private enum Patience {
        ONE_TRY,
        WHILE_BROKERS_ARE_DOWN
    }

    private final Function<ProducerKind, Producer<byte[], byte[]>> opener;
    private final Map<ProducerKind, Producer<byte[], byte[]>> producers = new ConcurrentHashMap<>();
    private final Cluster cluster;
    private final BooleanSupplier isEnding;

    /** Of the topic that {@link #sendRetrying} writes to. One partition may fail while others work, so it lasts while any record is failing. */
    private final Outage outage;

    private final AtomicInteger failingRecords = new AtomicInteger();

    public Sender(
            Function<ProducerKind, Producer<byte[], byte[]>> opener,
            Cluster cluster,
            Outage outage,
            BooleanSupplier isEnding) {
        this.opener = opener;
        this.cluster = cluster;
        this.outage = outage;
        this.isEnding = isEnding;
    }

    /** Waits even for a topic that refuses, and reports that as an outage. Returns false if it takes only other records. */
    public boolean sendRetrying(ProducerRecord<byte[], byte[]> record) {
        ProducerKind kind = kindFor(record);
        Verdict verdict = send(record, kind, Patience.ONE_TRY);
        if (verdict instanceof TopicRefused) {
            failingRecords.incrementAndGet();
            try {
                for (Backoff backoff = new Backoff(); verdict instanceof TopicRefused(String reason); ) {
                    report("Records cannot be sent to " + record.topic() + ": " + reason);
                    backoff.pause();
                    verdict = send(record, kind, Patience.ONE_TRY);
                }
            } finally {
                failingRecords.decrementAndGet();
            }
        }
        if (verdict instanceof Acknowledged && failingRecords.get() == 0) {
            outage.end();
        }
        return verdict instanceof Acknowledged;
    }

    /** Waits for brokers that are down, but not for a topic that refuses. */
    public Verdict send(ProducerRecord<byte[], byte[]> record) {
        return send(record, kindFor(record), Patience.WHILE_BROKERS_ARE_DOWN);
    }

    /** As {@link #send}, for the copy of a job. One that came compressed may fit a topic in no other way. */
    public Verdict sendCopy(ProducerRecord<byte[], byte[]> record) {
        return sendCopy(record, Patience.WHILE_BROKERS_ARE_DOWN);
    }

    /** As {@link #sendCopy}, but it does not wait for brokers that are down. */
    public Verdict offerCopy(ProducerRecord<byte[], byte[]> record) {
        return sendCopy(record, Patience.ONE_TRY);
    }

    /** Asks about a topic ahead of its first record, so that a broker which makes topics on first use has it for early readers. */
    public void announce(String topic) {
        announce(() -> producers.computeIfAbsent(ProducerKind.ORDINARY, opener), topic);
    }

    /** The same through any producer. */
    public static void announce(Supplier<Producer<byte[], byte[]>> producer, String topic) {
        Thread.startVirtualThread(() -> {
            try {
                var _ = producer.get().partitionsFor(topic);
            } catch (KafkaException e) {
                LOG.debugf(e, "The topic %s is not there yet", topic);
            }
        });
    }

    /** Whether a topic that fails so may still take other records. */
    public static boolean isAboutRecord(Throwable failure) {
        return failure instanceof RecordTooLargeException
                || failure instanceof RecordBatchTooLargeException
                || failure instanceof InvalidRecordException;
    }

    /** Notes a reason why nothing can be sent. */
    public void report(String reason) {
        cancelIfEnding();
        outage.begin(reason);
    }

    private Verdict sendCopy(ProducerRecord<byte[], byte[]> record, Patience patience) {
        boolean isOrdinary = kindFor(record) == ProducerKind.ORDINARY;
        Verdict verdict = send(record, isOrdinary ? ProducerKind.ORDINARY : ProducerKind.COMPRESSING, patience);
        // Compression adds to noise, so a large record may fit only without it.
        return verdict instanceof RecordRefused
                ? send(record, isOrdinary ? ProducerKind.COMPRESSING : ProducerKind.LARGE, patience)
                : verdict;
    }

    private Verdict send(ProducerRecord<byte[], byte[]> record, ProducerKind kind, Patience patience) {
        int tries = 0;
        for (Backoff backoff = new Backoff(); ; backoff.pause()) {
            Throwable failure;
            try {
                sendOnce(record, producers.computeIfAbsent(kind, opener));
                return new Acknowledged();
            } catch (ExecutionException e) {
                failure = Objects.requireNonNullElse(e.getCause(), e);
            } catch (KafkaException | IllegalStateException e) {
                failure = e;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CancellationException();
            }
            String reason = reasonOf(failure);
            if (isAboutRecord(failure)) {
                return new RecordRefused(reason);
            }
            cancelIfEnding();
            // A full buffer says nothing about this record's topic.
            tries = cluster.isReachable() && !(failure instanceof BufferExhaustedException) ? tries + 1 : 0;
            if (patience == Patience.ONE_TRY || tries == MAX_TRIES || isMissingTopic(failure)) {
                return new TopicRefused(reason);
            }
        }
    }

    private static void sendOnce(ProducerRecord<byte[], byte[]> record, Producer<byte[], byte[]> producer)
            throws ExecutionException, InterruptedException {
        if (record.partition() != null
                && record.partition() >= producer.partitionsFor(record.topic()).size()) {
            throw new UnknownTopicOrPartitionException();
        }
        producer.send(record).get();
    }

    public static boolean isMissingTopic(Throwable failure) {
        return ExceptionUtils.getRootCause(failure) instanceof UnknownTopicOrPartitionException;
    }

    private static String reasonOf(Throwable failure) {
        return isMissingTopic(failure) ? "The topic or the partition does not exist." : Causes.reasonOf(failure);
    }

    private void cancelIfEnding() {
        if (isEnding.getAsBoolean()) {
            throw new CancellationException();
        }
    }

    private static ProducerKind kindFor(ProducerRecord<byte[], byte[]> record) {
        long sizeBytes = (long) RECORD_OVERHEAD_BYTES
                + ArrayUtils.getLength(record.key())
                + ArrayUtils.getLength(record.value());
        for (Header header : record.headers()) {
            // A character takes up to three bytes.
            sizeBytes += HEADER_OVERHEAD_BYTES + 3L * header.key().length() + ArrayUtils.getLength(header.value());
        }
        return sizeBytes <= ProducerKind.ORDINARY.maxRequestBytes ? ProducerKind.ORDINARY : ProducerKind.LARGE;
    }
}
