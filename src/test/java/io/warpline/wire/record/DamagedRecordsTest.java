package io.warpline.wire.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition;
import io.warpline.tensor.DType;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import io.warpline.wire.json.JsonSource;
import io.warpline.wire.json.StreamReader;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;

/** Whatever the bytes, they are read or refused as their sender's fault. */
class DamagedRecordsTest {
    private static final int TRIES = 2000;
    private static final String SYNTAX = "[]{},:\"\\/~-.e0129 \n\0";

    @Test
    void json() {
        StreamDefinition stream = Records.stream(
                "'format': 'json'",
                "'a': {'field': '/d/v'}, 'b': {'field': '/d/v/1', 'dtype': 'int8'}, 'c': {'field': '/p', 'dtype': '>i2'}, 'd': {'field': '/t'}",
                "'copy': {'all': '', 'id': '/id', 'one': '/d/v/0/0'}");
        damageRecords(stream, Bodies.json("""
            {'id': 'é\\n', 'd': {'v': [[1.5, null], [3, -4]]}, 'p': 'AQD7/w==', 'n': [{}, true],
             't': {'dtype': 'c8', 'shape': [1], 'data': [[1, 'NaN']]}}"""));
    }

    @Test
    void avro() {
        damageRecords(
                Records.stream(
                        "'format': 'avro', 'schema': " + AvroValuesTest.SCHEMA,
                        AvroValuesTest.INPUTS,
                        "'copy': {'all': '', 'id': '/id'}"),
                Records.avro(AvroValuesTest.SCHEMA, AvroValuesTest.READING));
    }

    @Test
    void npy() {
        damageRecords(
                Records.stream("'format': 'npy'", "'a': {'shape': [-1, 2]}, 'b': {}", ""),
                Bodies.npy(Tensors.of(DType.INT16, "4", 1, 2, 3, 4), Tensors.of(DType.BOOL, "1 1", 1)));
    }

    @Test
    void aStreamsDocument() {
        byte[] document = Bodies.json("""
            {'pipeline': 'p', 'params': {'a': [1, 2]}, 'source': {'topic': 'in', 'format': 'avro', 'schema': %s},
             'inputs': {'x': {'field': '/frame', 'dtype': '>i2', 'shape': [-1, 1], 'offset': 0}, 't': {'record': 'timestamp'}},
             'state': {'s': {'initial': [0, 1e3], 'next': 'n', 'finite': false}}, 'state_ttl': 1.5e1,
             'sinks': [{'topic': 'out', 'outputs': ['y'], 'copy': {'a': '/rows/0'}}]}""".formatted(AvroValuesTest.SCHEMA));
        byte[] value = Records.avro(AvroValuesTest.SCHEMA, AvroValuesTest.READING);
        damage(document, text -> {
            StreamDefinition stream = StreamReader.read(StreamReader.compact(MemorySegment.ofArray(text)));
            Records.tensors(RecordReader.of(stream, List.of(), null), value);
        });
    }

    private static void damageRecords(StreamDefinition stream, byte[] sound) {
        RecordReader reader = RecordReader.of(stream, List.of(), null);
        SinkWriter writer = new SinkWriter(stream, stream.sinks().getFirst(), List.of());
        damage(sound, value -> {
            assertThat(Records.tensors(reader, value)).hasSameSizeAs(stream.inputs());
            byte[] result = writer.write(List.of(), reader.read(value, 0), Long.MAX_VALUE);
            try (JsonParser parser = JsonSource.FACTORY.createParser(result)) {
                parser.disable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION).nextToken();
                assertThat(parser.skipChildren().nextToken()).isNull();
            }
        });
    }

    private static void damage(byte[] sound, IOConsumer<byte[]> reading) {
        Random random = new Random(1);
        int refused = 0;
        for (int trial = 0; trial < TRIES; trial++) {
            byte[] bytes = sound;
            for (int hits = random.nextInt(1, 4); hits > 0 && bytes.length > 0; hits--) {
                bytes = hit(bytes, random);
            }
            try {
                reading.accept(bytes);
            } catch (Problem problem) {
                assertThat(problem.code().status()).isIn(400, 413);
                refused++;
            } catch (IOException | RuntimeException e) {
                throw new AssertionError(HexFormat.of().formatHex(bytes), e);
            }
        }
        assertThat(refused).isStrictlyBetween(0, TRIES);
    }

    private static byte[] hit(byte[] bytes, Random random) {
        int at = random.nextInt(bytes.length);
        byte other = (byte) (random.nextBoolean() ? random.nextInt() : SYNTAX.charAt(random.nextInt(SYNTAX.length())));
        return switch (random.nextInt(8)) {
            case 0 -> Arrays.copyOf(bytes, at);
            case 1 -> ArrayUtils.remove(bytes, at);
            case 2, 3 -> ArrayUtils.insert(at, bytes, other);
            default -> ArrayUtils.insert(at, ArrayUtils.remove(bytes, at), other);
        };
    }
}
