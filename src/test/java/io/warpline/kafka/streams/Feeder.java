package io.warpline.kafka.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Sends a list of records in order: steadily as far as it has been allowed to, and in bursts on demand. */
final class Feeder implements AutoCloseable {
    private static final int TICKS_PER_SECOND = 50;

    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final KafkaProducer<byte[], byte[]> producer;
    private final List<ProducerRecord<byte[], byte[]>> records;
    private final List<Future<RecordMetadata>> sent = new ArrayList<>();
    private int allowed;

    Feeder(KafkaProducer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> records, int perSecond) {
        this.producer = producer;
        this.records = records;
        var _ = clock.scheduleWithFixedDelay(
                () -> tick(perSecond / TICKS_PER_SECOND), 0, 1000 / TICKS_PER_SECOND, TimeUnit.MILLISECONDS);
    }

    /** Lets the steady flow have so many of the records that are left. */
    synchronized void allow(int count) {
        allowed = count;
    }

    synchronized int left() {
        return records.size() - sent.size();
    }

    synchronized void burst(int count) {
        assertThat(left()).as("records left to send").isGreaterThanOrEqualTo(count);
        for (int index = 0; index < count; index++) {
            sent.add(producer.send(records.get(sent.size())));
        }
    }

    /** Sends the rest, and waits until the broker has them all. */
    synchronized void finish() throws Exception {
        burst(left());
        for (Future<RecordMetadata> each : sent) {
            each.get();
        }
    }

    private synchronized void tick(int count) {
        int due = Math.min(count, Math.min(allowed, left()));
        allowed -= due;
        burst(due);
    }

    @Override
    public void close() {
        clock.shutdownNow();
    }
}
