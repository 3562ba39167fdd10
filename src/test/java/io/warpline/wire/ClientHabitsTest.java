package io.warpline.wire;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Bodies.text;
import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.Requests.assertSame;
import static io.warpline.wire.Requests.input;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
        assertProblem(() -> LoneTensor.read(new Envelope(null, Map.of(), "", ""), bytes), Code.MALFORMED, cause);
        assertProblem(() -> SavedPipelineReader.compact(bytes), Code.MALFORMED, cause);
        assertProblem(
                () -> new InferenceRequest(Requests.BUILT_INS.find("sum"), Map.of(), bytes, body.length),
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

    /** The lengths put a tensor's start at each side of the ends of the parser's buffers. */
    @Test
    void manyTensorsAreScannedOnceEachToBeDecoded() {
        List<String> tensors = IntStream.range(0, 3000)
                .mapToObj(index -> "[" + index + " ".repeat(index % 7) + "]")
                .toList();
        List<JsonSource.Place> places = new ArrayList<>();
        JsonSource.read(MemorySegment.ofArray(text(tensors.toString())), "", json -> {
            json.forEachElement("The body", () -> {
                places.add(json.place());
                json.parser.skipChildren();
            });
            return places;
        });
        Stream<Long> scannedBytes = places.stream()
                .map(place -> place.read(
                        json -> json.parser.skipChildren().currentLocation().getByteOffset()));
        assertThat(scannedBytes.toList())
                .isEqualTo(
                        tensors.stream().map(tensor -> (long) tensor.length()).toList());
    }

    /** A reader that began at the start again would meet what has been overwritten. */
    @ParameterizedTest
    @CsvSource({
        "UTF-8, false",
        "UTF-8, true",
        "UTF-16LE, false",
        "UTF-16LE, true",
        "UTF-16BE, false",
        "UTF-16BE, true",
        "UTF-32LE, false",
        "UTF-32BE, false",
        "UTF-32, true",
        "X-UTF-32LE-BOM, false"
    })
    void aTensorIsDecodedWithoutReadingWhatComesBeforeIt(String encoding, boolean hasMark) {
        Charset charset = Charset.forName(encoding);
        List<String> fields = List.of(
                (hasMark ? "\uFEFF" : "") + "{'\u00E9\uD83D\uDE00':7,",
                "\r\n'long': [" + "1.5, ".repeat(9999) + "1.5],",
                "'typed':{'data':-2e1,'dtype':'int8'},",
                "'word':'-Inf',",
                "'last':[[true],[null]]}");
        List<Tensor> expected = List.of(
                Tensors.of(DType.FLOAT64, "", 7),
                Tensors.of(
                        DType.FLOAT64,
                        "10000",
                        DoubleStream.generate(() -> 1.5).limit(10_000).toArray()),
                Tensors.of(DType.INT8, "", -20),
                Tensors.of(DType.FLOAT64, "", NEGATIVE_INFINITY),
                Tensors.of(DType.FLOAT64, "2 1", 1, NaN));
        MemorySegment body =
                MemorySegment.ofArray(String.join("", fields).replace('\'', '"').getBytes(charset));
        List<WireTensor> tensors = new ArrayList<>();
        JsonSource.read(body, "", json -> {
            json.forEachField("The body", _ -> tensors.add((WireTensor) JsonTensorReader.describe(json)));
            return tensors;
        });
        assertThat(tensors).hasSameSizeAs(expected);
        for (int index = 0; index < tensors.size(); index++) {
            body.asSlice(0, String.join("", fields.subList(0, index)).getBytes(charset).length)
                    .fill((byte) '!');
            WireTensor tensor = tensors.get(index);
            MemorySegment data =
                    tensor.loader().load(tensor.type().dtype(), size -> MemorySegment.ofArray(new byte[(int) size]));
            assertSame(new Tensor(tensor.type(), data), expected.get(index));
        }
    }
}
