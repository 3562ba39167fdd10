package io.warpline.wire.record;

import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.Requests.assertSame;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import io.warpline.stream.StreamDefinition;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkWriterTest {
    private static final DecodedRecord NOTHING_COPIED = new DecodedRecord(List.of(), List.of());

    @Test
    void jsonIsOneFlatObjectWithTheCopiesLast() {
        String copy = "'copy': {'at': '/t', 'again': '/t', 'a\\'b': '/id'}}, {'topic': 'other', 'copy': {'u': '/u'}";
        byte[] value = writer(copy, "m", "f", "z", "none", "on")
                .write(
                        List.of(
                                Tensors.columnMajor(Tensors.of(DType.INT8, "2 2", 1, 2, 3, 4)),
                                Tensors.of(DType.FLOAT32, "3", 0.1, Double.NaN, Double.NEGATIVE_INFINITY),
                                Tensors.of(DType.COMPLEX128, "", 1),
                                Tensors.of(DType.INT8, "2 0"),
                                Tensors.of(DType.BOOL, "", 1)),
                        new DecodedRecord(List.of(), List.of("1.10", "\"é\uD83D\uDE00\"", "null")),
                        Long.MAX_VALUE);
        assertThat(new String(value, UTF_8)).isEqualTo("""
            {"m":[[1,3],[2,4]],"f":[0.1,"NaN","-Infinity"],"z":[1.0,0.0],"none":[[],[]],"on":true,\
            "at":1.10,"again":1.10,"a\\"b":"é\uD83D\uDE00"}""");
    }

    @Test
    void aLongCopyKeepsEveryCharacter() {
        String text = "\"" + "\uD83D\uDE00é".repeat(20_000) + "\"";
        byte[] value =
                writer("'copy': {'a': ''}").write(List.of(), new DecodedRecord(List.of(), List.of(text)), 1 << 20);
        assertThat(new String(value, UTF_8)).isEqualTo("{\"a\":" + text + "}");
    }

    @ParameterizedTest
    @CsvSource({"json, 3", "json, 5000", "npy, 3"})
    void aValueReadsBackAndMayJustFit(String format, int length) {
        List<Tensor> outputs = List.of(
                Tensors.random(new Random(1), DType.FLOAT64, Shape.of(length, 2)),
                Tensors.random(new Random(2), DType.COMPLEX64, Shape.of()));
        SinkWriter writer = writer("'format': '" + format + "'", "a", "b");
        byte[] value = writer.write(outputs, NOTHING_COPIED, Long.MAX_VALUE);
        String inputs = format.equals("npy")
                ? "'a': {}, 'b': {}"
                : "'a': {'field': '/a'}, 'b': {'field': '/b', 'dtype': 'complex64'}";
        List<Tensor> read = Records.tensors(Records.reader(format, inputs), value);
        assertSame(read.get(0), outputs.get(0));
        assertSame(read.get(1), outputs.get(1));
        assertThat(writer.write(outputs, NOTHING_COPIED, value.length)).isEqualTo(value);
        assertProblem(() -> writer.write(outputs, NOTHING_COPIED, value.length - 1), Code.TOO_LARGE, "'out'");
        assertProblem(() -> writer.write(outputs, NOTHING_COPIED, 10), Code.TOO_LARGE, "'out'");
    }

    @Test
    void aCopyMayNotHaveAnOutputsName() {
        assertProblem(() -> writer("'copy': {'rms': '/id'}", "rms"), Code.INVALID_ARGUMENT, "'rms'");
    }

    private static SinkWriter writer(String sink, String... outputs) {
        StreamDefinition stream = Records.stream("'format': 'json'", "", sink);
        return new SinkWriter(stream, stream.sinks().getFirst(), List.of(outputs));
    }
}
