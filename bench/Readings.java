package bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Numbered records, which take their keys and their values in turn. So {@code streams.py} knows what each key was sent. */
record Readings(String topic, int keys, List<byte[]> values) {
    private static final int FIRST_KEY = 10_000_000;

    /** Each line of the file is a value in base64. */
    static Readings of(String topic, String keys, String file) throws IOException {
        return new Readings(
                topic,
                Integer.parseInt(keys),
                Files.readAllLines(Path.of(file)).stream()
                        .map(Base64.getDecoder()::decode)
                        .toList());
    }

    ProducerRecord<byte[], byte[]> get(int number) {
        byte[] key = Integer.toString(FIRST_KEY + number % keys).getBytes(UTF_8);
        return new ProducerRecord<>(topic, key, values.get(number % values.size()));
    }
}
