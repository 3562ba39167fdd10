package bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Small solves through Kafka, beside a plain loop that consumes the same records and produces as many bytes, with no work between.
 *
 * <pre>java -cp 'target/quarkus-app/lib/main/*:target/quarkus-app/lib/boot/*' bench/KafkaRow.java [BROKER] [JOBS]</pre>
 *
 * Use a broker of its own, from {@code bin/kafka}, with one Warpline on it: the jobs topic is emptied after each sample. A sample's jobs
 * are written in one transaction, so that they all appear at once, and it lasts until the broker has the last result.
 */
public final class KafkaRow {
    private static final int SIZE = 32;
    private static final int NPY_HEADER_BYTES = 128;
    private static final int WARM_UPS = 2;
    private static final int SAMPLES = 3;
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final String broker;
    private final int jobs;
    private final float[] solution = new float[SIZE];
    private final byte[] job;

    private KafkaRow(String broker, int jobs) {
        this.broker = broker;
        this.jobs = jobs;
        Random random = new Random(1);
        float[] a = new float[SIZE * SIZE];
        float[] b = new float[SIZE];
        for (int column = 0; column < SIZE; column++) {
            solution[column] = (float) random.nextGaussian();
            for (int row = 0; row < SIZE; row++) {
                a[row * SIZE + column] = (float) random.nextGaussian() + (row + column == SIZE - 1 ? 16 : 0);
                b[row] += a[row * SIZE + column] * solution[column];
            }
        }
        ByteArrayOutputStream files = new ByteArrayOutputStream();
        files.writeBytes(npy(a));
        files.writeBytes(npy(b));
        this.job = files.toByteArray();
    }

    public static void main(String[] arguments) throws Exception {
        // The service's jars bring this manager, which complains unless it is chosen first.
        System.setProperty("java.util.logging.manager", "org.jboss.logmanager.LogManager");
        Logger.getLogger("").setLevel(Level.SEVERE);
        KafkaRow row = new KafkaRow(
                arguments.length > 0 ? arguments[0] : "127.0.0.1:9092",
                arguments.length > 1 ? Integer.parseInt(arguments[1]) : 400_000);
        Thread.ofPlatform().daemon().start(row::plainLoop);
        List<Double> plain = new ArrayList<>();
        List<Double> warpline = new ArrayList<>();
        for (int sample = 0; sample < WARM_UPS + SAMPLES; sample++) {
            plain.add(row.measure("plain.jobs", "plain.results"));
            warpline.add(row.measure("warpline.jobs", "warpline.results"));
            System.out.printf(
                    "  %-8s plain loop %8.0f/s   warpline %8.0f/s%n",
                    sample < WARM_UPS ? "warm-up" : "sample", plain.getLast(), warpline.getLast());
        }
        System.out.printf(
                "kafka-solve: %.0f jobs/s, %.0f%% of the plain loop's %.0f%n",
                median(warpline), 100 * median(warpline) / median(plain), median(plain));
    }

    /** It has Warpline's client settings. It writes no headers, and commits without waiting for its results. */
    private void plainLoop() {
        byte[] result = npy(solution);
        try (var consumer = consumer(Map.of("group.id", "plain", "group.instance.id", "plain"));
                var producer = producer(Map.of())) {
            consumer.subscribe(List.of("plain.jobs"));
            while (!Thread.currentThread().isInterrupted()) {
                for (var record : consumer.poll(Duration.ofSeconds(1))) {
                    var _ = producer.send(new ProducerRecord<>("plain.results", record.key(), result));
                }
            }
        }
    }

    private double measure(String jobsTopic, String resultsTopic) throws InterruptedException, ExecutionException {
        try (var producer = producer(Map.of(
                        "transactional.id",
                        UUID.randomUUID().toString(),
                        "transaction.timeout.ms",
                        "600000",
                        "batch.size",
                        "524288",
                        "linger.ms",
                        "20"));
                var reader = consumer(Map.of());
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker))) {
            List<TopicPartition> results = partitionsOf(producer, resultsTopic);
            Map<TopicPartition, Long> before = reader.endOffsets(results);
            producer.initTransactions();
            producer.beginTransaction();
            for (int number = 0; number < jobs; number++) {
                var record = new ProducerRecord<>(
                        jobsTopic,
                        ByteBuffer.allocate(Integer.BYTES).putInt(number).array(),
                        job);
                record.headers().add("op", "solve".getBytes(ISO_8859_1));
                var _ = producer.send(record);
            }
            producer.flush();
            long began = System.nanoTime();
            producer.commitTransaction();
            while (sum(reader.endOffsets(results)) - sum(before) < jobs) {
                requirePatience(began);
                Thread.sleep(5);
            }
            double rate = jobs * 1e9 / (System.nanoTime() - began);
            check(reader, before);
            admin.deleteRecords(partitionsOf(producer, jobsTopic).stream()
                            .collect(Collectors.toMap(
                                    partition -> partition,
                                    partition -> RecordsToDelete.beforeOffset(reader.endOffsets(List.of(partition))
                                                    .get(partition)
                                            - 1))))
                    .all()
                    .get();
            return rate;
        }
    }

    /** Every job must have exactly one result, and the right one. */
    private void check(KafkaConsumer<byte[], byte[]> reader, Map<TopicPartition, Long> from) {
        reader.assign(from.keySet());
        from.forEach(reader::seek);
        BitSet seen = new BitSet();
        for (long began = System.nanoTime(); seen.cardinality() < jobs; requirePatience(began)) {
            for (ConsumerRecord<byte[], byte[]> result : reader.poll(Duration.ofSeconds(1))) {
                int number = ByteBuffer.wrap(result.key()).getInt();
                ByteBuffer value = ByteBuffer.wrap(result.value()).order(ByteOrder.LITTLE_ENDIAN);
                for (int row = 0; row < SIZE; row++) {
                    if (seen.get(number)
                            || !(Math.abs(value.getFloat(value.limit() - Float.BYTES * (SIZE - row)) - solution[row])
                                    < 1e-4)) {
                        throw new IllegalStateException(
                                "A wrong or repeated result: " + new String(result.value(), ISO_8859_1));
                    }
                }
                seen.set(number);
            }
        }
    }

    private KafkaConsumer<byte[], byte[]> consumer(Map<String, String> own) {
        Map<String, Object> config = new HashMap<>(Map.of(
                "bootstrap.servers",
                broker,
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed",
                "fetch.max.bytes",
                "8388608",
                "receive.buffer.bytes",
                "-1"));
        config.putAll(own);
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private KafkaProducer<byte[], byte[]> producer(Map<String, String> own) {
        Map<String, Object> config = new HashMap<>(
                Map.of("bootstrap.servers", broker, "acks", "all", "linger.ms", "1", "batch.size", "65536"));
        config.putAll(own);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    private static List<TopicPartition> partitionsOf(KafkaProducer<?, ?> producer, String topic) {
        return producer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }

    private static byte[] npy(float[] values) {
        String dict =
                "{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }".formatted(SIZE, values.length / SIZE);
        ByteBuffer file = ByteBuffer.allocate(NPY_HEADER_BYTES + Float.BYTES * values.length)
                .order(ByteOrder.LITTLE_ENDIAN);
        file.put("\u0093NUMPY\1\0".getBytes(ISO_8859_1)).putShort((short) (NPY_HEADER_BYTES - 10));
        file.put((dict + " ".repeat(NPY_HEADER_BYTES - 11 - dict.length()) + "\n").getBytes(ISO_8859_1))
                .asFloatBuffer()
                .put(values);
        return file.array();
    }

    private static void requirePatience(long beganNanos) {
        if (System.nanoTime() - beganNanos > PATIENCE.toNanos()) {
            throw new IllegalStateException("Results are missing. Is Warpline consuming from this broker?");
        }
    }

    private static long sum(Map<TopicPartition, Long> offsets) {
        return offsets.values().stream().mapToLong(Long::longValue).sum();
    }

    private static double median(List<Double> rates) {
        return rates.stream().skip(WARM_UPS).sorted().toList().get(SAMPLES / 2);
    }
}
