package io.warpline.kafka.streams;

import static io.warpline.testing.Bodies.json;

import io.warpline.testing.Broker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Seeded records, and a stream for them. Each key's state has a hash of its records since its last reset, so a record that is lost,
 * repeated or out of order changes every later result.
 */
final class SensorRecords {
    static final String TOPIC = "sensors";
    static final String PIPELINE = """
        {'inputs': [{'name': 'x', 'dtype': 'int16', 'shape': [-1]}, {'name': 'pick', 'dtype': 'int64', 'shape': []},
                    {'name': 'gain', 'dtype': 'float64', 'shape': []},
                    {'name': 'hash', 'dtype': 'int64', 'shape': []}, {'name': 'levels', 'dtype': 'float64', 'shape': [3]}],
         'integers': 'numpy',
         'steps': [{'id': 'total', 'op': 'sum', 'inputs': ['x']},
                   {'id': 'picked', 'op': 'take', 'inputs': [[0, 1, 2, 3], 'pick']},
                   {'id': 'shifted', 'op': 'multiply', 'inputs': ['hash', 31]},
                   {'id': 'news', 'op': 'add', 'inputs': ['total', 'picked']},
                   {'id': 'mixed', 'op': 'add', 'inputs': ['shifted', 'news']},
                   {'id': 'hashed', 'op': 'remainder', 'inputs': ['mixed', 1000000007]},
                   {'id': 'alarm', 'op': 'less', 'inputs': ['hashed', 250000000]},
                   {'id': 'mean', 'op': 'mean', 'inputs': ['x']},
                   {'id': 'scaled', 'op': 'multiply', 'inputs': ['mean', 'gain']},
                   {'id': 'faded', 'op': 'multiply', 'inputs': ['levels', [0.5, 0.9, 0.99]]},
                   {'id': 'smooth', 'op': 'add', 'inputs': ['faded', 'scaled']}],
         'outputs': {'digest': 'hashed', 'smooth': 'smooth', 'alarm': 'alarm', 'next_hash': 'hashed', 'next_levels': 'smooth'}}""";

    private static final long FIRST_HASH = 123_456_789;
    private static final long MODULUS = 1_000_000_007;
    private static final long ALARM_BELOW = 250_000_000;
    private static final int[] LENGTHS = {1, 4, 16, 50};

    /** A fifth of the records are theirs, so that one batch has several of one key. */
    private static final int BUSY_KEYS = 40;

    final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();

    /** What the stream must write, by plain arithmetic: each key's digests in order, and the numbers of the bad records. */
    final Map<String, List<Long>> digests = new HashMap<>();

    final Map<String, List<Long>> alarms = new HashMap<>();
    final List<Integer> refused = new ArrayList<>();

    private final Map<String, Long> hashes = new HashMap<>();
    private final Random random;

    SensorRecords(long seed, int count, int keys) {
        random = new Random(seed);
        for (int number = 0; number < count; number++) {
            add(number, "sensor-" + random.nextInt(random.nextInt(5) == 0 ? BUSY_KEYS : keys));
        }
    }

    /** Its sinks are {@code NAME.levels} and {@code NAME.alarms}. */
    static byte[] stream(String name) {
        return json("""
            {'pipeline': 'digest', 'source': {'topic': '%s', 'format': 'json'},
             'inputs': {'x': {'field': '/x', 'dtype': 'int16'}, 'pick': {'field': '/pick', 'dtype': 'int64'},
                        'gain': {'field': '/gain', 'dtype': 'float64'}},
             'state': {'hash': {'initial': %d, 'next': 'next_hash'}, 'levels': {'initial': 0, 'next': 'next_levels'}},
             'sinks': [{'topic': '%s.levels', 'outputs': ['digest', 'smooth'], 'copy': {'n': '/n'}},
                       {'topic': '%s.alarms', 'when': 'alarm'}]}""".formatted(TOPIC, FIRST_HASH, name, name));
    }

    private void add(int number, String key) {
        int[] x = random.ints(LENGTHS[random.nextInt(LENGTHS.length)], Short.MIN_VALUE, Short.MAX_VALUE)
                .toArray();
        int pick = random.nextInt(4);
        String gain = Double.toString(random.nextDouble());
        switch (random.nextInt(200)) {
            case 0, 1, 2, 3 -> {
                hashes.remove(key);
                append(number, key, null);
            }
            // Bad records fail as they are read, for their key, in their launch, and for the state that they would
            // leave.
            case 4 -> refuse(number, key, json("{'x': [1, 2"));
            case 5 -> refuse(number, null, value(number, x, pick, gain));
            case 6 -> refuse(number, key, value(number, x, 9, gain));
            case 7 -> refuse(number, key, value(number, x, pick, "'NaN'"));
            default -> {
                long hash = Math.floorMod(
                        31 * hashes.getOrDefault(key, FIRST_HASH)
                                + Arrays.stream(x).sum()
                                + pick,
                        MODULUS);
                hashes.put(key, hash);
                digests.computeIfAbsent(key, _ -> new ArrayList<>()).add(hash);
                if (hash < ALARM_BELOW) {
                    alarms.computeIfAbsent(key, _ -> new ArrayList<>()).add(hash);
                }
                append(number, key, value(number, x, pick, gain));
            }
        }
    }

    private void refuse(int number, String key, byte[] value) {
        refused.add(number);
        append(number, key, value);
    }

    private void append(int number, String key, byte[] value) {
        records.add(Broker.record(TOPIC, key, value, "x-number", Integer.toString(number)));
    }

    private static byte[] value(int number, int[] x, int pick, String gain) {
        return json("{'n': %d, 'x': %s, 'pick': %d, 'gain': %s}".formatted(number, Arrays.toString(x), pick, gain));
    }
}
