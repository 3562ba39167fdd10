package io.warpline.wire.record;

import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.record.Records.avro;
import static io.warpline.wire.record.Records.describe;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Bodies;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AvroValuesTest {
    static final String SCHEMA = """
        {'type': 'record', 'name': 'Reading', 'fields': [
          {'name': 'id', 'type': {'type': 'string', 'java-class': 'no.such.Class'}},
          {'name': 'at', 'type': {'type': 'long', 'logicalType': 'timestamp-nanos'}},
          {'name': 'unit', 'type': {'type': 'enum', 'name': 'Unit', 'symbols': ['G', 'MM']}},
          {'name': 'tags', 'type': {'type': 'map', 'values': ['null', 'float', 'boolean']}},
          {'name': 'frame', 'type': 'bytes'},
          {'name': 'price', 'type': {'type': 'bytes', 'logicalType': 'decimal', 'precision': 9, 'scale': 2}},
          {'name': 'rows', 'type': {'type': 'array', 'items': {'type': 'array', 'items': 'double'}}},
          {'name': 'next', 'type': ['null', 'Reading']}]}""";

    static final String READING = """
        {'id': 'pump/é', 'at': 1798520952065000001, 'unit': 'MM', 'tags': {'gain': {'float': 0.1}},
         'frame': '\\u0001\\u0000', 'price': 'n', 'rows': [[1, 2], [3, 4]], 'next': null}""";

    static final String INPUTS = """
        'a': {'field': '/rows'}, 'b': {'field': '/rows/1/0'}, 'c': {'field': '/tags/gain'},
        'd': {'field': '/frame', 'dtype': 'int16'}, 'e': {'field': '/price'}""";

    @Test
    void fieldsAreFoundAndCopied() {
        RecordReader reader = reader(SCHEMA, INPUTS, "'copy': {'all': '', 'at': '/at', 'absent': '/next/id'}");
        byte[] value = avro(SCHEMA, READING);
        assertThat(describe(reader, value))
                .isEqualTo("float64 (2, 2) [1, 2, 3, 4]; float64 () [3]; float32 () [0.10000000149011612]; "
                        + "int16 (1,) [1]; float64 () [1.1]");
        assertThat(reader.knownTypes().get(1)).isEqualTo(new TensorType(DType.FLOAT64, Shape.of()));
        String all = """
            {"id":"pump/é","at":1798520952065000001,"unit":"MM","tags":{"gain":0.1},\
            "frame":"AQA=","price":1.10,"rows":[[1.0,2.0],[3.0,4.0]],"next":null}""";
        assertThat(reader.read(value, 0).copies()).containsExactly(all, "1798520952065000001", "null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'int'                                           | ``                   | -7                      | int32 () [-7]
        'boolean'                                       | ``                   | true                    | bool () [1]
        ['null', 'int', 'double']                       | ``                   | {'int': 2}              | float64 () [2]
        {'type': 'array', 'items': 'long'}              | 'dtype': 'uint8'     | [0, 255]                | uint8 (2,) [0, 255]
        {'type': 'array', 'items': 'double'}            | 'dtype': 'int16'     | [-2.0]                  | int16 (1,) [-2]
        {'type': 'array', 'items': 'float'}             | 'shape': [-1, 2]     | []                      | float32 (0, 2) []
        {'type': 'array', 'items': 'float'}             | 'dtype': 'complex64' | [1, 2]                  | complex64 () [1]
        {'type': 'array', 'items': ['null', 'double']}  | ``                   | [null, {'double': 1}]   | float64 (2,) [NaN, 1]
        {'type': 'fixed', 'name': 'F', 'size': 2}       | 'dtype': '>u2'       | '\\u0001\\u0002'        | uint16 (1,) [258]
        """)
    void anInputIsRead(String schema, String input, String value, String expected) {
        assertThat(describe(reader(schema, "'x': {" + input + "}", ""), avro(schema, value)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"int", "float", "double"})
    void anArrayMayComeInBlocks(String type) {
        String schema = "{'type': 'array', 'items': '" + type + "'}";
        String numbers = Arrays.toString(IntStream.range(0, 200).toArray());
        assertThat(describe(reader(schema, "'x': {'dtype': 'float32'}", ""), avro(schema, numbers)))
                .isEqualTo("float32 (200,) " + numbers);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'long'                                       | int16   | 70000                 | is 70000, which int16 cannot hold
        'long'                                       | uint64  | -1                    | uint64 cannot hold
        'double'                                     | int32   | 1.5                   | int32 cannot hold
        'double'                                     | int64   | 9.223372036854775808e18 | int64 cannot hold
        'double'                                     | float32 | 1e300                 | float32 cannot hold
        {'type': 'array', 'items': ['null', 'int']}  | int32   | [null]                | is missing
        """)
    void aNumberThatDoesNotFitIsRefusedWhenItIsLoaded(String schema, String dtype, String value, String words) {
        RecordReader reader = reader(schema, "'x': {'dtype': '" + dtype + "'}", "");
        assertProblem(() -> describe(reader, avro(schema, value)), Code.INVALID_ARGUMENT, words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        ['null', 'double']                                              | null            | It is null
        ['string', 'double']                                            | {'string': '1'} | the Avro type string
        {'type': 'array', 'items': {'type': 'array', 'items': 'float'}} | [[1], []]       | ragged
        """)
    void aBadInputIsNamed(String schema, String value, String words) {
        RecordReader reader = reader(schema, "'x': {}", "");
        assertProblem(() -> reader.read(avro(schema, value), 0), Code.INVALID_ARGUMENT, "The input 'x'", words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'x': {'field': '/rowz'}     | ``                       | no field '/rowz'
        'x': {'field': '/rows/a'}   | ``                       | it lacks 'a'
        'x': {'field': '/id'}       | ``                       | the Avro type string
        'x': {}                     | ``                       | the Avro type record
        'x': {'field': '/frame'}    | ``                       | 'dtype'
        'x': {'field': '/at'}       | 'copy': {'a': '/next/b'} | no field '/next/b'
        """)
    void aStreamThatDoesNotFitItsSchemaIsRefused(String inputs, String sink, String words) {
        assertProblem(() -> reader(SCHEMA, inputs, sink), Code.INVALID_ARGUMENT, words);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"'Unknown'", "{}", "7", "'{not json'", "[['int']]", "{'type': 'array', 'items': 'Unknown'}"})
    void aBadSchemaIsRefused(String schema) {
        assertProblem(() -> reader(schema, "", ""), Code.INVALID_ARGUMENT, "The Avro schema is not valid");
    }

    @Test
    void aSchemaMustComeFromSomewhere() {
        assertProblem(() -> Records.reader("avro", "'x': {}"), Code.INVALID_ARGUMENT, "'schema'", "REGISTRY");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        {'type': 'array', 'items': 'null'}    | feffffffffffffff7f   | far more values
        {'type': 'array', 'items': 'double'}  | ffffffffffffffffff0100 | far more values
        {'type': 'array', 'items': 'double'}  | 7e00                 | ends too soon
        'bytes'                               | feffffff0f           | ends too soon
        'string'                              | 01                   | -1 for a length
        'long'                                | ffffffffffffffffff7f | more than 64 bits
        'int'                                 | 8080808010           | for an int
        'boolean'                             | 02                   | for a boolean
        ['null', 'int']                       | 04                   | a union's branch
        'int'                                 | 0202                 | 1 bytes follow
        'int'                                 | 000000000702         | leave 'schema' out
        {'type': 'record', 'name': 'R', 'fields': [{'name': 'r', 'type': 'R'}]} | 00 | more than 200 deep
        """)
    void aHostileRecordIsMalformedWhetherItIsSkippedOrCopied(String schema, String hex, String words) {
        for (String sink : List.of("", "'copy': {'all': ''}")) {
            assertProblem(() -> reader(schema, "", sink).read(HexFormat.of().parseHex(hex), 0), Code.MALFORMED, words);
        }
    }

    @Test
    void aSchemaThatDoublesAtEachLevelIsNotFollowedForLong() {
        String schema = "{'type': 'record', 'name': 'R0', 'fields': []}";
        for (int level = 1; level < 60; level++) {
            schema =
                    "{'type': 'record', 'name': 'R%d', 'fields': [{'name': 'a', 'type': %s}, {'name': 'b', 'type': 'R%d'}]}"
                            .formatted(level, schema, level - 1);
        }
        RecordReader reader = reader("'" + schema.replace("'", "\\'") + "'", "", "");
        assertProblem(() -> reader.read(Bodies.text(""), 0), Code.MALFORMED, "far more values");
    }

    @Test
    void aLongChainOfTypesIsRefused() {
        assertThat(parseChain(AvroSchemas.MAX_RECORD_TYPES).getTypes()).hasSize(AvroSchemas.MAX_RECORD_TYPES);
        assertProblem(() -> parseChain(AvroSchemas.MAX_RECORD_TYPES + 1), Code.INVALID_ARGUMENT, "up to 500");
    }

    /** Each record holds the next. */
    private static Schema parseChain(int records) {
        List<String> links = IntStream.range(0, records)
                .mapToObj(index -> "{'type': 'record', 'name': 'R%d', 'fields': [{'name': 'a', 'type': 'R%d'}]}"
                        .formatted(index, Math.min(index + 1, records - 1)))
                .toList();
        return AvroSchemas.parse(List.of(links.toString().replace('\'', '"')));
    }

    static RecordReader reader(String schema, String inputs, String sink) {
        return RecordReader.of(Records.stream("'format': 'avro', 'schema': " + schema, inputs, sink), List.of(), null);
    }
}
