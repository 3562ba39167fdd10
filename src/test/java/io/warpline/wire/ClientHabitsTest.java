package io.warpline.wire;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Bodies.text;
import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.Requests.assertSame;
import static io.warpline.wire.Requests.input;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;

import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import io.warpline.wire.json.SavedPipelineReader;
import io.warpline.wire.kserve.InferenceRequest;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies and queries as other languages and libraries write them. */
class ClientHabitsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "[null, Infinity, -Infinity]",
                "['NA', 'Inf', '-Inf']",
                "['nan', '+inf', '-infinity']",
                "['_NaN_', '_Inf_', '-_Inf_']"
            })
    void missingAndInfiniteNumbersAreRead(String data) {
        double[] expected = {NaN, POSITIVE_INFINITY, NEGATIVE_INFINITY};
        assertSame(input(json("{'x': " + data + "}")), Tensors.of(DType.FLOAT64, "3", expected));
        assertSame(
                input(json("{'x': {'dtype': 'half', 'data': " + data + "}}")),
                Tensors.of(DType.FLOAT16, "3", expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'dtype': 'int32', 'data': [1, null]}                  | missing or infinite number, which int32
            {'dtype': 'bool', 'data': ['NA']}                      | missing or infinite number, which bool
            null                                                   | It is null
            {'dtype': 'float32', 'shape': [2], 'data': 'AACAPwAAAEA='} | Base64
            {'dtype': 'complex64', 'data': ['AACAPwAAAEA=']}       | Base64
            'AACAPwAAAEA='                                         | Base64
            '[1, 2]'                                               | without quotes
            ['N/A']                                                | missing number as null
            {'data': ['3 1', '1 -2.5E-07']}                        | -Depth
            {'data': 'System.Object[]'}                            | -Depth
            ['1.5']                                                | without quotes
            {'0': 1.5, '1': 2}                                     | Array.from
            {'dtype': 'float32', 'data': {'0': 1.5}}               | Array.from
            {'dtype': ['float32'], 'data': [1]}                    | auto_unbox
            {'dtype': 'U4', 'data': [1]}                           | Unknown dtype
            """)
    void aTensorsRefusalNamesItsCause(String tensor, String cause) {
        assertProblem(() -> input(json("{'x': " + tensor + "}")), Code.INVALID_ARGUMENT, "'x'", cause);
    }

    @Test
    void base64IsNamedAtAnyLength() {
        byte[] body = json("{'x': {'shape': [9], 'data': '" + "AAAA".repeat(50_000) + "'}}");
        assertProblem(() -> input(body), Code.INVALID_ARGUMENT, "Base64");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Inf", "-Inf", "inf", "-inf", "nan", "NA", "None"})
    void aWordWithoutQuotesIsToldHowToBeWritten(String word) {
        assertProblem(() -> input(json("{'x': [1, " + word + "]}")), Code.MALFORMED, "with the quotes");
    }

    @ParameterizedTest
    @CsvSource({
        "9600fdff, raw samples",
        "0000803f00000040, raw samples",
        "0000000000000000, raw samples",
        "5b01fe02, raw samples",
        "1f8b0800, Content-Encoding: gzip",
        "80049510, pickle",
        "312c320a332c340a, CSV",
        "310a320a, CSV",
        "2261222c2262220a, CSV"
    })
    void otherBytesAreNotBlamedForBadJson(String hex, String cause) {
        byte[] body = HexFormat.of().parseHex(hex);
        MemorySegment bytes = MemorySegment.ofArray(body);
        assertProblem(() -> input(body), Code.MALFORMED, cause, ".npy");
        assertProblem(() -> Requests.read(null, "", body), Code.MALFORMED, cause, "job document");
        assertProblem(() -> Requests.read("sum", Bodies.FORM, Bodies.form(Map.of("x", body))), Code.MALFORMED, cause);
        assertProblem(() -> LoneTensor.read(new ResolvedHeaders(null, Map.of(), "", ""), bytes), Code.MALFORMED, cause);
        assertProblem(() -> SavedPipelineReader.compact(bytes), Code.MALFORMED, cause);
        assertProblem(
                () -> new InferenceRequest(Requests.BUILT_INS.find("sum"), Map.of(), bytes, body.length, false),
                Code.MALFORMED,
                cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [object Object]        | JSON.stringify
            "{\\"x\\": [1, 2]}"    | encoded twice
            '{x: [1, 2]}'          | single quotes
            x=1&x=2                | json=
            x%5B0%5D=1             | json=
            """)
    void aBodyThatItsClientEncodedWronglyIsNamed(String body, String cause) {
        assertProblem(() -> input(text(body)), Code.MALFORMED, cause);
    }

    @Test
    void aWrongContentTypeOrBrokenJsonIsNamedAsSuch() {
        byte[] npy = Bodies.npy(Tensors.of(DType.INT8, "1", 1));
        assertProblem(() -> Requests.read("sum", "application/json", npy), Code.MALFORMED, "it is a .npy file");
        assertProblem(() -> input(json("{'x': [1, 2}")), Code.MALFORMED, "not valid at line 1");
        assertProblem(() -> input(Bodies.form(Map.of("x", npy))), Code.MALFORMED, "multipart/form-data");
        assertProblem(() -> input(text("7")), Code.INVALID_ARGUMENT, "must be a JSON object");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"text/plain", "Text/Plain;charset=UTF-8", "text/json", "application/json ; charset=\"utf-8\""})
    void jsonIsReadUnderTheTypesThatClientsGiveIt(String contentType) {
        assertSame(
                Requests.inputs("sum", contentType, json("{'x': [3]}")).getFirst(), Tensors.of(DType.FLOAT64, "1", 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"axis=", "axis", "axis=+", "axis=0&axis=", "keepdims=true&timeout=", "store="})
    void anEmptyValueIsRefused(String query) {
        assertProblem(() -> Query.parse(query), Code.INVALID_ARGUMENT, "none", "[]");
    }
}
