package io.warpline.wire.record;

import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.record.Records.describe;
import static io.warpline.wire.record.Records.reader;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.pipeline.PipelineDefinition.Input;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Digits;
import io.warpline.testing.Bodies;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonValuesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        ``                                   | [1, 2.5]                            | float64 (2,) [1, 2.5]
        'field': ''                          | 7                                   | float64 () [7]
        'field': '/a/1/b'                    | {'a': [{'b': 1}, {'b': [[2], [3]]}]} | float64 (2, 1) [2, 3]
        'field': '/1'                        | {'1': 5, '01': 6}                   | float64 () [5]
        'field': '/a~1b/~0/'                 | {'a/b': {'~': {'': true}}}          | float64 () [1]
        'field': '/x'                        | {'x': [null, 'Inf', NaN]}           | float64 (3,) [NaN, Infinity, NaN]
        'field': '/x', 'dtype': 'float32'    | {'x': 'NaN'}                        | float32 () [NaN]
        'dtype': 'int16', 'shape': [-1, 2]   | [1, 2, 3, 4.0]                      | int16 (2, 2) [1, 2, 3, 4]
        'shape': [-1, 2]                     | []                                  | float64 (0, 2) []
        'shape': [-1]                        | 3                                   | float64 (1,) [3]
        'dtype': 'complex64'                 | [[1, 2], [3, 4]]                    | complex64 (2,) [1, 3]
        ``                                   | {'dtype': 'int8', 'shape': [1, 2], 'data': [1, 2]} | int8 (1, 2) [1, 2]
        'dtype': 'int8'                      | {'data': [1, 2]}                    | int8 (2,) [1, 2]
        'dtype': 'int16'                     | 'AQD7/w=='                          | int16 (2,) [1, -5]
        'dtype': 'int16'                     | 'AQD7_w'                            | int16 (2,) [1, -5]
        'dtype': 'int16'                     | 'AQD7\\r\\n\\/w\\u003d\\u003d'      | int16 (2,) [1, -5]
        'dtype': '>i2', 'offset': 2          | 'AQD7/w=='                          | int16 (1,) [-1025]
        'dtype': 'int16'                     | ''                                  | int16 (0,) []
        """)
    void anInputIsRead(String input, String record, String expected) {
        assertThat(describe(reader("json", "'x': {" + input + "}"), Bodies.json(record)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        ``                  | {'y': 1}                           | INVALID_ARGUMENT | has no field '/x'
        ``                  | [1]                                | INVALID_ARGUMENT | has no field '/x'
        ``                  | {'x': null}                        | INVALID_ARGUMENT | null
        ``                  | {'x': [[1], [2, 3]]}               | INVALID_ARGUMENT | ragged
        ``                  | {'x': '1.5'}                       | INVALID_ARGUMENT | without quotes
        ``                  | {'x': {'tensor': 'weights'}}       | INVALID_ARGUMENT | stored tensor
        , 'dtype': 'int16'  | {'x': '1.5'}                       | MALFORMED        | not base64
        , 'dtype': 'int16'  | {'x': 'AQID'}                      | MALFORMED        | a multiple of 2
        , 'dtype': 'int16'  | {'x': {'dtype': 'i4', 'data': 1}}  | INVALID_ARGUMENT | must be int16, but is int32
        , 'shape': [-1, 2]  | {'x': [1, 2, 3]}                   | INVALID_ARGUMENT | has shape (3,)
        , 'shape': [3, 2]   | {'x': [[1, 2, 3], [4, 5, 6]]}      | INVALID_ARGUMENT | has shape (2, 3)
        """)
    void aBadInputIsNamed(String more, String record, Code code, String words) {
        RecordReader reader = reader("json", "'x': {'field': '/x'" + more + "}");
        assertProblem(() -> describe(reader, Bodies.json(record)), code, "The input 'x' cannot be read", words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        ``                | empty
        garbage           | other text
        {'x': 1           | not valid
        {'x': 1} {'x': 2} | one value in a record
        {'x': 1, 'x': 2}  | '/x' twice
        """)
    void aRecordThatIsNotOneValueIsMalformed(String record, String words) {
        RecordReader reader = reader("json", "'x': {'field': '/x'}");
        assertProblem(() -> describe(reader, Bodies.json(record)), Code.MALFORMED, words);
    }

    @Test
    void aNumberThatDoesNotFitIsRefusedWhenItIsLoaded() {
        RecordReader reader = reader("json", "'x': {'dtype': 'int16'}");
        assertProblem(
                () -> describe(reader, Bodies.json("[1, 70000]")),
                Code.INVALID_ARGUMENT,
                "Value 1 of its data is '70000'");
    }

    @Test
    void otherFieldsMayHoldAnything() {
        String deep = "[".repeat(500) + "]".repeat(500);
        byte[] record = Bodies.json("{'a': '%s', 'a': %s, 'b': {'x': 9}, 'x': 1}".formatted("é".repeat(50_000), deep));
        assertThat(describe(reader("json", "'x': {'field': '/x'}"), record)).isEqualTo("float64 () [1]");
        assertProblem(() -> describe(reader("json", "'x': {}"), Bodies.json(deep)), Code.INVALID_ARGUMENT, "64 axes");
    }

    @Test
    void base64MayBeLong() {
        byte[] record = Bodies.json("'" + "AAAA".repeat(50_000) + "'");
        assertThat(Records.tensors(reader("json", "'x': {'dtype': 'uint8'}"), record)
                        .getFirst()
                        .type()
                        .sizeBytes())
                .isEqualTo(150_000);
    }

    @Test
    void numbersAreBareUnlessThePipelineOrTheStreamGivesADtype() {
        byte[] record = Bodies.json("[1, 2]");
        assertThat(reader("json", "'x': {}").read(record, 0).inputs().getFirst().digits())
                .isEqualTo(Digits.SMALL);
        Input declared = new Input("x", DType.INT32, List.of(-1L, 1L));
        assertThat(describe(reader("json", "'x': {}", declared), record)).isEqualTo("int32 (2, 1) [1, 2]");
        Input matrix = new Input("x", null, List.of(-1L, -1L));
        assertThat(describe(reader("json", "'x': {}", matrix), Bodies.json("[[1]]")))
                .isEqualTo("float64 (1, 1) [1]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void fieldsMayOverlapAndCopiesAreAsWritten(String encoding) {
        String data = "{ \"v\" : [1.10, 2e0], \"s\": \"\\u0041\\\"é\uD83D\uDE00\" }";
        String text = "{\"id\": 123456789012345678901234567890, \"data\": " + data + ", \"ok\":true}";
        String inputs =
                "'x': {'field': '/data/v'}, 'y': {'field': '/data/v', 'dtype': 'f4'}, 'z': {'field': '/data/v/1'}";
        String copy =
                "'copy': {'a': '/id', 'b': '/data', 'c': '/data/v/0', 'd': '/data/s', 'e': '/no', 'f': '/ok', 'g': ''}";
        RecordReader reader = RecordReader.of(Records.stream("'format': 'json'", inputs, copy), List.of(), null);
        for (String record : List.of(text, "\uFEFF" + text + "\r\n")) {
            byte[] value = record.getBytes(Charset.forName(encoding));
            assertThat(describe(reader, value))
                    .isEqualTo("float64 (2,) [1.1, 2]; float32 (2,) [1.100000023841858, 2]; float64 () [2]");
            assertThat(reader.read(value, 0).copies())
                    .containsExactly(
                            "123456789012345678901234567890",
                            data,
                            "1.10",
                            "\"\\u0041\\\"é\uD83D\uDE00\"",
                            "null",
                            "true",
                            text);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1.50", "true", "\"NaN\"", "NaN", "-Infinity", "[1, 2]", "{\"data\": 1}"})
    void theWholeValueMayBeBothAnInputAndCopied(String text) {
        RecordReader reader =
                RecordReader.of(Records.stream("'format': 'json'", "'x': {}", "'copy': {'a': ''}"), List.of(), null);
        assertThat(reader.read(Bodies.text(text), 0).copies()).containsExactly(text);
        assertThat(reader.read(Bodies.text(" " + text + "\n"), 0).copies()).containsExactly(text);
    }
}
