package io.warpline.wire.record;

import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.Requests.assertSame;
import static io.warpline.wire.record.Records.describe;
import static io.warpline.wire.record.Records.reader;
import static io.warpline.wire.record.Records.tensors;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.pipeline.PipelineDefinition.Input;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BinaryValuesTest {
    private static final byte[] FRAME = HexFormat.of().parseHex("070001000200");

    @ParameterizedTest
    @EnumSource
    void everyDtypeIsReadInEitherByteOrder(DType dtype) {
        Tensor tensor = Tensors.random(new Random(1), dtype, Shape.of(3, 2));
        byte[] little = Tensors.bytes(tensor);
        byte[] big = new byte[little.length];
        for (int index = 0; index < big.length; index++) {
            big[index] = little[index ^ (dtype.realPart().sizeBytes() - 1)];
        }
        String input = "'x': {'dtype': '" + dtype.label() + "', 'shape': [-1, 2], 'offset': 3, 'byte_order': '%s'}";
        assertSame(only("raw", input.formatted("little"), Bodies.join(new byte[3], little)), tensor);
        assertSame(only("raw", input.formatted("big"), Bodies.join(new byte[3], big)), tensor);
        byte[] header = Bodies.npyHeader(1, Bodies.npyDict(tensor.type(), '>'));
        assertSame(only("npy", "'x': {}", Bodies.join(header, big)), tensor);
    }

    @Test
    void rawInputsLieAtTheirOffsets() {
        RecordReader reader = reader(
                "raw",
                "'gain': {'dtype': 'uint8', 'shape': []}, 'x': {'offset': 2}",
                new Input("x", DType.INT16, null));
        assertThat(describe(reader, FRAME)).isEqualTo("uint8 () [7]; int16 (2,) [1, 2]");
        assertThat(reader.knownTypes()).containsExactly(new TensorType(DType.UINT8, Shape.of()), null);
        assertThat(Tensors.bytes(only("raw", "'x': {'dtype': 'bool'}", FRAME))).containsExactly(1, 0, 1, 0, 1, 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'dtype': 'int32'                    | 6 bytes from offset 0, but int32 of shape [-1] takes a multiple of 4
        'dtype': 'int16', 'shape': [-1, 2]  | a multiple of 4
        'dtype': 'int16', 'shape': [4]      | needs 8 bytes, but there are 6
        'dtype': 'int16', 'shape': [2]      | the inputs take 4 bytes, but there are 6
        'dtype': 'int8', 'offset': 7        | cut short
        """)
    void aRawValueOfTheWrongSizeIsMalformed(String input, String words) {
        assertProblem(() -> only("raw", "'x': {" + input + "}", FRAME), Code.MALFORMED, "'x'", words);
    }

    @Test
    void aRawInputNeedsADtypeAndAShapeThatFollowsFromItsSize() {
        assertProblem(() -> reader("raw", "'x': {}"), Code.INVALID_ARGUMENT, "'x'", "'dtype'");
        Input matrix = new Input("x", DType.INT8, List.of(-1L, -1L));
        assertProblem(() -> reader("raw", "'x': {}", matrix), Code.INVALID_ARGUMENT, "'x'", "'shape'");
    }

    @Test
    void npyFilesComeInThePipelinesOrder() {
        RecordReader reader = reader(
                "npy",
                "'b': {'shape': [2, 1]}, 't': {'record': 'timestamp'}, 'a': {'dtype': 'int8'}",
                new Input("t", null, null),
                new Input("a", null, null),
                new Input("b", null, null));
        Tensor a = Tensors.of(DType.INT8, "", 1);
        Tensor b = Tensors.of(DType.FLOAT32, "2", 2, 3);
        assertThat(describe(reader, Bodies.npy(a, b)))
                .isEqualTo("float32 (2, 1) [2, 3]; int64 () [1.798520952065E12]; int8 () [1]");
        assertProblem(() -> describe(reader, Bodies.npy(a)), Code.MALFORMED, "'b'", "ends before");
        assertProblem(() -> describe(reader, Bodies.npy(a, b, a)), Code.MALFORMED, "bytes follow");
        assertProblem(() -> describe(reader, Bodies.npy(b, b)), Code.INVALID_ARGUMENT, "'a'", "must be int8");
    }

    @Test
    void aFileInFortranOrderSaysSo() {
        Tensor tensor = Tensors.columnMajor(Tensors.of(DType.INT8, "2 2", 1, 2, 3, 4));
        assertSame(only("npy", "'x': {'dtype': 'int8', 'shape': [2, 2]}", Bodies.npy(tensor)), tensor);
    }

    @Test
    void aTimestampNeedsADtypeThatHoldsIt() {
        RecordReader reader = reader("raw", "'t': {'record': 'timestamp', 'dtype': 'float64', 'shape': [1]}");
        assertThat(describe(reader, FRAME)).isEqualTo("float64 (1,) [1.798520952065E12]");
        assertProblem(() -> reader.read(FRAME, -1), Code.INVALID_ARGUMENT, "'t'", "no timestamp");
        assertProblem(
                () -> reader("raw", "'t': {'record': 'timestamp'}", new Input("t", DType.FLOAT32, null)),
                Code.INVALID_ARGUMENT,
                "float32 cannot hold");
    }

    private static Tensor only(String format, String input, byte[] value) {
        return tensors(reader(format, input), value).getFirst();
    }
}
