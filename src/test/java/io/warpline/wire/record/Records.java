package io.warpline.wire.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.EncodedTensor;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.stream.StreamDefinition;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import io.warpline.wire.json.StreamReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Reads records as a stream would. JSON is written with single quotes here. */
final class Records {
    static final long TIME = 1_798_520_952_065L;

    private Records() {}

    /** Each argument is the fields of an object, without its braces. */
    static StreamDefinition stream(String source, String inputs, String sink) {
        return StreamReader.read(Bodies.json("{'pipeline': 'p', 'source': {'topic': 'in', " + source + "}, 'inputs': {"
                + inputs + "}, 'sinks': [{'topic': 'out'" + (sink.isEmpty() ? "" : ", " + sink) + "}]}"));
    }

    static RecordReader reader(String format, String inputs, PipelineDefinition.Input... declared) {
        return RecordReader.of(stream("'format': '" + format + "'", inputs, ""), List.of(declared), null);
    }

    /** Loads every input, and checks what a stream relies on: one allocation at most, of the exact size, and an unchanged value. */
    static List<Tensor> tensors(RecordReader reader, byte[] value) {
        byte[] before = value.clone();
        List<Tensor> tensors =
                reader.read(value, TIME).inputs().stream().map(Records::load).toList();
        assertThat(value).isEqualTo(before);
        for (int index = 0; index < tensors.size(); index++) {
            assertThat(reader.knownTypes().get(index))
                    .isIn(null, tensors.get(index).type());
        }
        return tensors;
    }

    /** Each input as its dtype, its shape and its real parts. */
    static String describe(RecordReader reader, byte[] value) {
        return String.join(
                "; ",
                tensors(reader, value).stream()
                        .map(tensor -> tensor.type().dtype().label() + " "
                                + tensor.type().shape() + " "
                                + Arrays.toString(Tensors.reals(tensor)).replaceAll("\\.0\\b", ""))
                        .toList());
    }

    /** The library's binary encoding of a value that is given in Avro's JSON encoding. Long arrays come in several blocks. */
    static byte[] avro(String schemaText, String json) {
        Schema schema = new Schema.Parser().parse(schemaText.replace('\'', '"'));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            Object datum = new GenericDatumReader<>(schema)
                    .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
            Encoder encoder = new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(bytes, null);
            new GenericDatumWriter<>(schema).write(datum, encoder);
            encoder.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static Tensor load(EncodedTensor tensor) {
        List<Long> asked = new ArrayList<>();
        MemorySegment data = tensor.loader().load(tensor.type().dtype(), size -> {
            asked.add(size);
            return MemorySegment.ofArray(new byte[(int) size + 1])
                    .fill((byte) 0x55)
                    .asSlice(1);
        });
        assertThat(asked).isIn(List.of(), List.of(tensor.type().sizeBytes()));
        return new Tensor(tensor.type(), data);
    }
}
