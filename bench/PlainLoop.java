package bench;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * A transactional consume-and-produce loop that parses and computes nothing: {@code BROKER}. It makes each {@link Pass} that arrives
 * as JSON on its standard input, so that its JVM stays as warm as the service's.
 */
public final class PlainLoop {
    private static final Duration COMMIT_INTERVAL = Duration.ofMillis(100);

    /** Reads all of {@code source} in the group {@code name}, and writes a result for each record, and state for some. */
    public record Pass(
            String name, String source, long records, Output results, Output states, double statesPerRecord) {}

    /** A topic, and the sizes of its records. */
    public record Output(String topic, int valueBytes, Map<String, Integer> headerBytes) {}

    private static final class Template {
        private final String topic;
        private final byte[] value;
        private final List<Header> headers;

        Template(Output output) {
            topic = output.topic();
            value = new byte[output.valueBytes()];
            headers = output.headerBytes().entrySet().stream()
                    .<Header>map(header -> new RecordHeader(header.getKey(), new byte[header.getValue()]))
                    .toList();
        }

        ProducerRecord<byte[], byte[]> answer(ConsumerRecord<byte[], byte[]> record) {
            return new ProducerRecord<>(topic, record.partition(), record.timestamp(), record.key(), value, headers);
        }
    }

    private PlainLoop() {}

    public static void main(String[] arguments) throws Exception {
        Clients clients = new Clients(arguments[0]);
        try (MappingIterator<Pass> passes =
                new ObjectMapper().readerFor(Pass.class).readValues(System.in)) {
            while (passes.hasNext()) {
                run(clients, passes.next());
            }
        }
    }

    private static void run(Clients clients, Pass pass) {
        Template result = new Template(pass.results());
        Template state = new Template(pass.states());
        try (var consumer = clients.consumer(Map.of("group.id", pass.name()));
                var producer = clients.producer(Map.of("transactional.id", pass.name()))) {
            consumer.subscribe(List.of(pass.source()));
            producer.initTransactions();
            long records = 0;
            long states = 0;
            while (records < pass.records()) {
                Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
                producer.beginTransaction();
                long began = System.nanoTime();
                while (records < pass.records() && System.nanoTime() - began < COMMIT_INTERVAL.toNanos()) {
                    var polled = consumer.poll(COMMIT_INTERVAL);
                    for (var record : polled) {
                        var _ = producer.send(result.answer(record));
                        records++;
                        if (states < records * pass.statesPerRecord()) {
                            var _ = producer.send(state.answer(record));
                            states++;
                        }
                    }
                    offsets.putAll(polled.nextOffsets());
                }
                producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
                producer.commitTransaction();
            }
        }
    }
}
