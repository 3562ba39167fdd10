package io.warpline.kafka.streams;

import io.warpline.kafka.record.DeadLetter;
import io.warpline.kafka.record.Origin;
import io.warpline.kafka.record.Reply;
import io.warpline.problem.Problem;
import io.warpline.service.streams.Batch;
import io.warpline.service.streams.BoundStream;
import io.warpline.service.streams.RecordRun;
import io.warpline.store.StreamRows;
import io.warpline.stream.StreamDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** One batch on its way into a transaction. The consumer's thread fills it, and the writer's then reads it. */
final class Delivery {
    private static final String PASSED_ON = "x-";

    private record Taken(
            SourcePartition partition, ConsumerRecord<byte[], byte[]> record, RecordRun run, boolean isLetterWhole) {}

    final Batch batch;
    private final StreamDefinition stream;
    private final List<Taken> taken = new ArrayList<>();
    private final Map<SourcePartition, OffsetAndMetadata> offsets = new HashMap<>();
    private final LongStream.Builder timestamps = LongStream.builder();
    private long recordBytes;

    /** Whether it took long to run. */
    boolean wasSlow;

    Delivery(BoundStream stream, long nowMillis) {
        this.batch = new Batch(stream, nowMillis);
        this.stream = stream.definition();
    }

    /** Takes the partition's next record, unless it has none or the batch can have no more of that key. */
    boolean takeFrom(SourcePartition partition) {
        ConsumerRecord<byte[], byte[]> record = partition.peek();
        if (record == null) {
            return false;
        }
        SourcePartition.Refusal refusal =
                partition.refusal != null && partition.refusal.offset() == record.offset() ? partition.refusal : null;
        RecordRun run = refusal == null
                ? batch.add(partition.table, record.partition(), record.key(), record.value(), record.timestamp())
                : batch.addRefused(partition.table, record.timestamp(), refusal.problem());
        if (run == null) {
            return false;
        }
        recordBytes += partition.take();
        timestamps.add(record.timestamp());
        taken.add(new Taken(partition, record, run, refusal == null || refusal.isLetterWhole()));
        return true;
    }

    void commitAt(SourcePartition partition, OffsetAndMetadata offset) {
        offsets.put(partition, offset);
    }

    int recordCount() {
        return taken.size();
    }

    /** What it keeps on the heap. */
    long sizeBytes() {
        return recordBytes + batch.sizeBytes();
    }

    /** The partition of its first record. */
    SourcePartition firstPartition() {
        return taken.getFirst().partition();
    }

    /** Leaves the partitions as it found them. Later ones must be undone first. */
    void undo() {
        batch.undo();
        taken.reversed().forEach(each -> each.partition().putBack(each.record()));
        offsets.keySet().forEach(SourcePartition::forgetSent);
    }

    /** The brokers have refused what its only record led to. Makes the next try ask less of them, or says that it cannot. */
    boolean askLess(String reason) {
        Taken only = taken.getFirst();
        Problem bad = only.run().problem();
        Problem problem = bad != null
                ? bad
                : Problem.invalid("Kafka refuses this record's result or its key's state. %s", reason);
        only.partition().refusal = new SourcePartition.Refusal(only.record().offset(), problem, bad == null);
        return only.isLetterWhole();
    }

    void addOffsetsTo(Map<TopicPartition, OffsetAndMetadata> all) {
        offsets.forEach((partition, offset) -> all.put(partition.id, offset));
    }

    /** Its results and dead letters in the order of their records. */
    void forEachResult(StreamRows.Key key, String deadLetters, Consumer<ProducerRecord<byte[], byte[]>> action) {
        for (Taken each : taken) {
            ConsumerRecord<byte[], byte[]> record = each.record();
            Problem problem = each.run().problem();
            if (problem != null) {
                action.accept(DeadLetter.ofStream(
                        deadLetters, key.tenant(), key.name(), record, problem, each.isLetterWhole()));
                continue;
            }
            for (int sink = 0; sink < stream.sinks().size(); sink++) {
                byte[] value = each.run().resultFor(sink);
                if (value != null) {
                    action.accept(new ProducerRecord<>(
                            stream.sinks().get(sink).topic(),
                            null,
                            record.timestamp() < 0 ? null : record.timestamp(),
                            record.key(),
                            value,
                            headersOf(record)));
                }
            }
        }
    }

    void forEachState(String changelog, Consumer<ProducerRecord<byte[], byte[]>> action) {
        batch.changes()
                .forEach(change -> action.accept(
                        new ProducerRecord<>(changelog, change.partition(), change.key(), change.state())));
    }

    /** Call it once. */
    long[] timestamps() {
        return timestamps.build().toArray();
    }

    private static List<Header> headersOf(ConsumerRecord<byte[], byte[]> record) {
        List<Header> headers = new ArrayList<>(2);
        for (Header header : record.headers()) {
            if (header.key().regionMatches(true, 0, PASSED_ON, 0, PASSED_ON.length())) {
                headers.add(header);
            }
        }
        headers.add(Reply.header(Origin.PARTITION, Integer.toString(record.partition())));
        headers.add(Reply.header(Origin.OFFSET, Long.toString(record.offset())));
        return headers;
    }
}
