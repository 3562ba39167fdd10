package io.warpline.wire;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.Requests.assertSame;
import static io.warpline.wire.Requests.input;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.job.JobRequest;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.PlainBackend;
import io.warpline.testing.Tensors;
import java.lang.foreign.Arena;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonReaderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            7                                                   | float64 |     | 7
            [[true], [false]]                                   | float64 | 2 1 | 1 0
            [[], []]                                            | float64 | 2 0 |
            [NaN, 'Infinity', -Infinity, -0.0, -0]              | float64 | 5   | NaN Infinity -Infinity -0.0 0
            {'data': [1, 2], 'Shape': [2.0, 1], 'DTYPE': 'Int8'} | int8    | 2 1 | 1 2
            {'dtype': 'uint8', 'data': [2.0, 2.55e2]}           | uint8   | 2   | 2 255
            {'dtype': 'bool', 'data': [true, 0, 1]}             | bool    | 3   | 1 0 1
            {'dtype': 'complex64', 'data': [3, 0]}              | complex64 |   | 3
            {'dtype': 'complex64', 'shape': [0, 3], 'data': []} | complex64 | 0 3 |
            {'dtype': null, 'shape': null, 'data': [1]}         | float64 | 1   | 1
            """)
    void reads(String tensor, String dtype, String shape, String values) {
        double[] expected = values == null
                ? new double[0]
                : Stream.of(values.split(" ")).mapToDouble(Double::parseDouble).toArray();
        assertSame(
                input(json("{'x': " + tensor + "}")),
                Tensors.of(DType.named(dtype), Objects.toString(shape, ""), expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [[1], 2]                                       | ragged
            [1, []]                                        | ragged
            [[], [1]]                                      | ragged
            ['1']                                          | not a number
            [{'re': 1}]                                    | [re, im]
            [1e999]                                        | float64 cannot hold
            {'dtype': 'float16', 'data': 70000}            | float16 cannot hold
            {'dtype': 'int32', 'data': [0, 1.5]}           | Value 1
            {'dtype': 'int64', 'data': 9223372036854775808} | int64 cannot hold
            {'dtype': 'int64', 'data': 1e999999999}        | int64 cannot hold
            {'dtype': 'uint64', 'data': 1e-999999999}      | uint64 cannot hold
            {'dtype': 'uint64', 'data': -1}                | uint64 cannot hold
            {'dtype': 'int8', 'data': NaN}                 | int8 cannot hold
            {'dtype': 'bool', 'data': 2}                   | bool cannot hold
            {'dtype': 'complex64', 'data': [1, 2, 3]}      | pair
            {'dtype': 'flaot32', 'data': 1}                | Did you mean 'float32'
            {'shape': [3], 'data': [1, 2]}                 | (3,)
            {'shape': [1, 2], 'data': [[1], [2]]}          | (2, 1)
            {'shape': [-1], 'data': [1]}                   | negative
            {'shape': [1]}                                 | no field 'data'
            {'date': 1}                                    | Did you mean 'data'
            """)
    @Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void refuses(String tensor, String cause) {
        assertProblem(() -> input(json("{'x': " + tensor + "}")), Code.INVALID_ARGUMENT, "'x'", cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsFilesAsEditorsSaveThem(String encoding) {
        assertSame(
                input("\uFEFF{\r\n\t\"X\": [1, 2]\r\n}\r\n".getBytes(Charset.forName(encoding))),
                Tensors.of(DType.FLOAT64, "2", 1, 2));
    }

    @ParameterizedTest
    @CsvSource({"float16, float16", "complex64, float32", "int32, float64"})
    void bareNumbersTakeThePrecisionOfATypedInput(String typed, String bare) {
        JobRequest request = Requests.read(
                "multiply",
                "",
                json("{'b': [0.1, 2], 'a': {'dtype': '" + typed + "', 'data': "
                        + (typed.startsWith("complex") ? "[1, 0]" : "1") + "}}"));
        BoundPlan.Feed feed = new Planner(PlainBackend.CAPABILITIES)
                .plan(request.linked().routine(), request.arguments(), request.inputTypes(_ -> null)).feeds().stream()
                        .filter(planned -> planned.position() == 1)
                        .findFirst()
                        .orElseThrow();
        assertSame(
                new Tensor(new TensorType(feed.dtype(), Shape.of(2)), request.load(feed, Arena.ofAuto()::allocate)),
                Tensors.of(DType.named(bare), "2", 0.1, 2));
    }

    @Test
    void aDocumentsFieldsComeInAnyOrder() {
        JobRequest request = Requests.read(
                null,
                "",
                json(
                        "{'inputs': {'x': 1}, 'priority': 7, 'timeout': null, 'params': {'Axis': [0, 2], 'keepdims': true}, 'OP': 'Sum'}"));
        assertThat(request.linked().routine().name()).isEqualTo("sum");
        assertThat(request.arguments()).isEqualTo(Map.of("axis", "0,2", "keepdims", "true", "priority", "7"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'inputs': {'x': 1}}                           | INVALID_ARGUMENT | no 'op'
            {'op': 'sum', 'input': {}}                     | INVALID_ARGUMENT | Did you mean 'inputs'
            {'inputs': {'y': 1}, 'op': 'sum'}              | INVALID_ARGUMENT | Known: x.
            {'op': 'sum', 'inputs': {'x': 1, 'X': 2}}      | INVALID_ARGUMENT | twice
            {'op': 'sum', 'params': {'axis': {}}}          | INVALID_ARGUMENT | single value
            []                                             | INVALID_ARGUMENT | JSON object
            {'op': 'sum', 'op': 'fft'}                     | MALFORMED        | Duplicate
            {'op': 'sum'} {}                               | MALFORMED        | one job
            {'op': 'smu'}                                  | NOT_FOUND        | Did you mean 'sum'
            {'op': 'sum', 'inputs': {'x': {'tensor': 'w'}}} | NOT_FOUND       | stored tensor
            """)
    void refusesDocuments(String document, Code code, String cause) {
        assertProblem(() -> Requests.inputs(null, "", json(document)), code, cause);
    }

    @Test
    void anEmptyResultOfAHugeShapeIsWrittenFlat() {
        assertThat(new String(
                        Requests.write(Format.JSON, "y", Tensors.zeros(DType.INT8, Shape.of(1L << 40, 0))), UTF_8))
                .contains("\"data\":[]");
    }
}
