package io.warpline.wire.json;

import static io.warpline.testing.Problems.assertProblem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import io.warpline.stream.RecordInput;
import io.warpline.stream.StreamDefinition;
import io.warpline.stream.StreamDefinition.Format;
import io.warpline.stream.StreamDefinition.Sink;
import io.warpline.stream.StreamDefinition.Source;
import io.warpline.stream.StreamDefinition.State;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.testing.Bodies;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamReaderTest {
    @Test
    void everyFieldIsRead() {
        StreamDefinition stream = read("""
            {'name': 'ignored', 'status': {'state': 'running'}, 'pipeline': 'level', 'params': {'Alpha': 0.10},
             'inputs': {'x': {'field': '/v', 'dtype': 'int16', 'shape': [-1, 3], 'offset': 4, 'byte_order': 'big'},
                        't': {'record': 'timestamp'}},
             'source': {'topic': 'in', 'from': 'latest'}, 'state_ttl': 1.5, 'paused': true,
             'state': {'s': {'initial': [0, 1], 'next': 'n', 'finite': false}},
             'sinks': [{'topic': 'a', 'outputs': ['y'], 'copy': {'name': '/id'}}, {'topic': 'b', 'when': 'w', 'format': 'npy'}]}""");
        State state = stream.state().getFirst();
        assertThat(state.initial().type().shape()).isEqualTo(Shape.of(2));
        assertThat(stream)
                .isEqualTo(new StreamDefinition(
                        "level",
                        Map.of("alpha", "0.10"),
                        new Source("in", Format.JSON, null, true),
                        List.of(
                                new RecordInput("x", "/v", false, DType.INT16, List.of(-1L, 3L), 4, true),
                                new RecordInput("t", "", true, null, null, 0, false)),
                        List.of(new State("s", state.initial(), "n", false)),
                        Duration.ofMillis(1500),
                        List.of(
                                new Sink("a", List.of("y"), null, Format.JSON, Map.of("name", "/id")),
                                new Sink("b", null, "w", Format.NPY, Map.of())),
                        true));
    }

    @Test
    void aSchemaIsJsonOrAStringOfIt() {
        String schema = "{\"type\":\"int\",\"doc\":\"" + "d".repeat(100_000) + "\"}";
        for (String given : List.of(schema, "'" + schema.replace("\"", "\\'") + "'")) {
            assertThat(read(document("'source': {'topic': 'in', 'format': 'avro', 'schema': " + given + "}"))
                            .source()
                            .schema())
                    .isEqualTo(schema);
        }
    }

    @Test
    void aCompactDocumentKeepsItsDigitsAndInnerNames() {
        byte[] text = Bodies.json("{ 'status': [{}], 'a': {'name': 1.10}, 'name': 'n' }");
        assertThat(new String(StreamReader.compact(MemorySegment.ofArray(text)), UTF_8))
                .isEqualTo("{\"a\":{\"name\":1.10}}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'sink': []                                                    | Did you mean 'sinks'?
        'pipeline': null                                              | needs the field 'pipeline'
        'source': null                                                | needs the field 'source'
        'source': {}                                                  | needs the field 'topic'
        'source': {'topic': '..'}                                     | topic name '..'
        'source': {'topic': 'in', 'format': 'avr'}                    | Did you mean 'avro'?
        'source': {'topic': 'in', 'from': 'now'}                      | earliest, latest
        'source': {'topic': 'in', 'schema': 'int'}                    | only the format avro
        'sinks': []                                                   | at least one topic
        'sinks': [{'topic': 'a b'}]                                   | In sink 1: The topic name 'a b'
        'sinks': [{'topic': 'in'}]                                    | also the source
        'sinks': [{'topic': 'a', 'format': 'raw'}]                    | json, npy
        'sinks': [{'topic': 'a', 'outputs': ['y', 'y']}]              | listed twice
        'sinks': [{'topic': 'a', 'format': 'npy', 'outputs': []}]     | needs an output
        'sinks': [{'topic': 'a', 'format': 'npy', 'copy': {'a': ''}}] | only tensors
        'sinks': [{'topic': 'a', 'copy': {'a': '/~2'}}]               | ~0
        'sinks': [{'topic': 'a', 'copy': {'a': ''}}], 'source': {'topic': 'in', 'format': 'raw'} | no fields to copy
        'inputs': {'x': {'field': '/x'}}, 'source': {'topic': 'in', 'format': 'raw'} | 'field' does not apply
        'inputs': {'x': {'offset': 1}}, 'source': {'topic': 'in', 'format': 'npy'}   | 'offset' does not apply
        'inputs': {'x': {'field': 'data.x'}}                          | In the input 'x': 'data.x' is not a JSON pointer
        'inputs': {'x': {'feild': '/x'}}                              | Did you mean 'field'?
        'inputs': {'x': {'record': 'key'}}                            | timestamp
        'inputs': {'x': {'record': 'timestamp', 'field': '/t'}}       | does not apply
        'inputs': {'x': {'shape': [-1, -1]}}                          | one -1
        'inputs': {'x': {'shape': [-1, 0]}}                           | no 0
        'inputs': {'x': {'shape': [1e10, 1e10]}}                      | spans more than
        'inputs': {'x': {'offset': -1}}                               | 'offset' must be
        'inputs': {'x': {'dtype': '>i2', 'byte_order': 'little'}}     | contradicts
        'inputs': {'x': {}}, 'state': {'x': {'initial': 0, 'next': 'y'}} | both 'inputs' and 'state'
        'state': {'s': {'next': 'y'}}                                 | In the state 's': A state needs the field 'initial'
        'state': {'s': {'initial': 0}}                                | needs the field 'next'
        'state': {'s': {'initial': {'tensor': 't'}, 'next': 'y'}}     | stored tensor
        'state': {'s': {'initial': {'dtype': 'i1', 'data': 300}, 'next': 'y'}} | int8 cannot hold
        'state_ttl': 0                                                | above 0
        'state_ttl': '1d'                                             | number of seconds
        'state_ttl': NaN                                              | number of seconds
        'state_ttl': 60                                               | no 'state'
        'paused': 'yes'                                               | true or false
        """)
    void aMistakeIsNamed(String fields, String words) {
        assertProblem(() -> read(document(fields)), Code.INVALID_ARGUMENT, words);
    }

    @Test
    void eachPartHasALimit() {
        Map.of(
                        "'sinks': [" + many(StreamReader.MAX_SINKS, "{'topic': 't%d'}") + "]",
                        "16 sinks",
                        "'inputs': {" + many(StreamReader.MAX_INPUTS, "'x%d': {}") + "}",
                        "256 inputs",
                        "'sinks': [{'topic': 't', 'copy': {" + many(SinkReader.MAX_COPIES, "'c%d': ''") + "}}]",
                        "64 copied fields",
                        "'inputs': {'x': {'field': '" + "/a".repeat(StreamFields.MAX_POINTER_DEPTH + 1) + "'}}",
                        "64 names",
                        "'pipeline': '" + "p".repeat(JsonSource.MAX_TEXT_LENGTH + 1) + "'",
                        "4096 characters")
                .forEach((fields, words) -> assertProblem(() -> read(document(fields)), Code.INVALID_ARGUMENT, words));
        assertProblem(() -> read(" ".repeat(StreamReader.MAX_DOCUMENT_BYTES) + "{}"), Code.TOO_LARGE);
    }

    /** One more than the limit. */
    private static String many(int limit, String format) {
        return IntStream.rangeClosed(0, limit).mapToObj(format::formatted).collect(joining(", "));
    }

    /** A document with these fields, and with sound ones for those that it needs besides. */
    private static String document(String fields) {
        return Map.of("'pipeline'", "'p'", "'source'", "{'topic': 'in'}", "'sinks'", "[{'topic': 'out'}]")
                .entrySet()
                .stream()
                .filter(field -> !fields.contains(field.getKey()))
                .map(field -> field.getKey() + ": " + field.getValue() + ", ")
                .collect(joining("", "{", fields + "}"));
    }

    private static StreamDefinition read(String text) {
        return StreamReader.read(StreamReader.compact(MemorySegment.ofArray(Bodies.json(text))));
    }
}
