package io.warpline.kafka;

import io.warpline.problem.Outage;
import io.warpline.service.Backoff;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jboss.logging.Logger;

/** Sends a record until the broker has it, or has refused it for a reason that waiting does not cure. */
final class Sender {
    private static final Logger LOG = Logger.getLogger(Sender.class);

    enum Verdict {
        ACKNOWLEDGED,
        /** The topic takes records, but not this one. */
        RECORD_REFUSED,
        /** The topic or the partition does not exist, or is closed to this client. */
        TOPIC_REFUSED
    }

    private final Producer<byte[], byte[]> producer;
    private final BooleanSupplier isEnding;

    /** Ends when a record is next acknowledged. */
    private final Outage outage;

    Sender(Producer<byte[], byte[]> producer, Outage outage, BooleanSupplier isEnding) {
        this.producer = producer;
        this.outage = outage;
        this.isEnding = isEnding;
    }

    /**
     * It blocks.
     *
     * @param insist whether to wait for a topic that refuses, as for a broker that is down
     * @throws CancellationException if the service stops first
     */
    Verdict send(ProducerRecord<byte[], byte[]> record, boolean insist) {
        Backoff backoff = new Backoff();
        while (true) {
            Throwable failure;
            try {
                if (record.partition() != null
                        && record.partition()
                                >= producer.partitionsFor(record.topic()).size()) {
                    return Verdict.TOPIC_REFUSED;
                }
                producer.send(record).get();
                if (insist) {
                    outage.end();
                }
                return Verdict.ACKNOWLEDGED;
            } catch (ExecutionException e) {
                failure = Objects.requireNonNullElse(e.getCause(), e);
            } catch (KafkaException | IllegalStateException e) {
                failure = e;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CancellationException();
            }
            if (failure instanceof RecordTooLargeException
                    || failure instanceof RecordBatchTooLargeException
                    || failure instanceof InvalidRecordException) {
                return Verdict.RECORD_REFUSED;
            }
            if (!insist
                    && (failure instanceof TopicAuthorizationException
                            || failure instanceof InvalidTopicException
                            || failure.getCause() instanceof UnknownTopicOrPartitionException)) {
                return Verdict.TOPIC_REFUSED;
            }
            if (isEnding.getAsBoolean()) {
                throw new CancellationException();
            }
            if (insist) {
                outage.begin("Records cannot be sent to " + record.topic() + ": " + failure.getMessage());
            }
            backoff.pause();
        }
    }

    /** Asks about a topic ahead of its first record, so that a broker which makes topics on first use has it for early readers. */
    void announce(String topic) {
        Thread.startVirtualThread(() -> {
            try {
                var _ = producer.partitionsFor(topic);
            } catch (KafkaException e) {
                LOG.debugf(e, "The topic %s is not there yet", topic);
            }
        });
    }

    /** Notes a reason why nothing can be sent, and throws a {@link CancellationException} if the service is stopping. */
    void report(String reason) {
        if (isEnding.getAsBoolean()) {
            throw new CancellationException();
        }
        outage.begin(reason);
    }
}
