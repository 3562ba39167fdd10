package bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;

/**
 * Sends {@link Readings} at a fixed rate: {@code BROKER SOURCE KEYS VALUES_FILE SINK RATE SECONDS}. For each record in turn, it prints
 * the microseconds from when the record was due until its committed result arrived. A slow answer never delays the next record.
 */
public final class RecordLatency {
    private static final String NUMBER = "x-number";

    private final long began = System.nanoTime();
    private final int rate;

    private RecordLatency(int rate) {
        this.rate = rate;
    }

    public static void main(String[] arguments) throws Exception {
        Clients clients = new Clients(arguments[0]);
        Readings readings = Readings.of(arguments[1], arguments[2], arguments[3]);
        int rate = Integer.parseInt(arguments[5]);
        long[] micros = new long[rate * Integer.parseInt(arguments[6])];
        try (var consumer = clients.consumer(Map.of());
                var producer = clients.producer(Map.of("linger.ms", "1", "batch.size", "16384"))) {
            consumer.assign(Clients.partitionsOf(consumer, arguments[4]));
            var _ = producer.partitionsFor(readings.topic());
            RecordLatency schedule = new RecordLatency(rate);
            Thread.ofPlatform().daemon().start(() -> schedule.send(producer, readings, micros.length));
            long lastArrival = System.nanoTime();
            for (int arrived = 0;
                    arrived < micros.length;
                    Clients.requirePatience(lastArrival, "Results are missing")) {
                for (var result : consumer.poll(Duration.ofSeconds(1))) {
                    lastArrival = System.nanoTime();
                    int number = Integer.parseInt(
                            new String(result.headers().lastHeader(NUMBER).value(), UTF_8));
                    if (micros[number] != 0) {
                        throw new IllegalStateException("Record " + number + " has two results");
                    }
                    micros[number] = (lastArrival - schedule.dueNanos(number)) / 1000;
                    arrived++;
                }
            }
        }
        StringBuilder lines = new StringBuilder();
        for (long taken : micros) {
            lines.append(taken).append('\n');
        }
        System.out.print(lines);
    }

    private void send(KafkaProducer<byte[], byte[]> producer, Readings readings, int records) {
        for (int number = 0; number < records; number++) {
            while (System.nanoTime() < dueNanos(number)) {
                LockSupport.parkNanos(dueNanos(number) - System.nanoTime());
            }
            var record = readings.get(number);
            record.headers().add(NUMBER, Integer.toString(number).getBytes(UTF_8));
            var _ = producer.send(record);
        }
    }

    private long dueNanos(int number) {
        return began + number * 1_000_000_000L / rate;
    }
}
