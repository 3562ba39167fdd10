package io.warpline.wire.json;

import static io.warpline.wire.json.StreamFields.requireRoom;
import static io.warpline.wire.json.StreamFields.within;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.warpline.job.EncodedTensor;
import io.warpline.job.JobBuilder;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.stream.RecordInput;
import io.warpline.stream.StreamDefinition;
import io.warpline.stream.StreamDefinition.Format;
import io.warpline.stream.StreamDefinition.Sink;
import io.warpline.stream.StreamDefinition.Source;
import io.warpline.stream.StreamDefinition.State;
import io.warpline.tensor.ByteSizes;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Reads the document of a stream, and refuses every mistake that can be seen without its pipeline. */
public final class StreamReader {
    public static final int MAX_DOCUMENT_BYTES = 1 << 20;

    /** Of those in the record, and again of those that are state. */
    static final int MAX_INPUTS = 256;

    static final int MAX_SINKS = 16;

    private static final Duration MAX_STATE_TTL = Duration.ofDays(36_500);

    private static final String SEND_DOCUMENT = "A stream is a JSON object with its pipeline, source and sinks.";
    private static final List<String> FIELDS =
            List.of("pipeline", "params", "source", "inputs", "state", "state_ttl", "sinks", "paused");
    private static final List<String> SOURCE_FIELDS = List.of("topic", "format", "schema", "from");
    private static final List<String> STATE_FIELDS = List.of("initial", "next", "finite");

    /** A GET adds them, and its answer may be put again. */
    private static final List<String> ADDED_FIELDS = List.of("name", "status");

    private final JsonSource json;
    private final Map<String, String> params = new LinkedHashMap<>();
    private final List<RecordInputReader> inputs = new ArrayList<>();
    private final List<State> state = new ArrayList<>();
    private final List<Sink> sinks = new ArrayList<>();
    private @Nullable String pipeline;
    private @Nullable Source source;
    private @Nullable Duration stateTtl;
    private boolean isPaused;

    private StreamReader(JsonSource json) {
        this.json = json;
    }

    public static void requireSize(long sizeBytes) {
        if (sizeBytes > MAX_DOCUMENT_BYTES) {
            throw Problem.tooLarge("A stream's document may have up to %s.", ByteSizes.describe(MAX_DOCUMENT_BYTES));
        }
    }

    /** The document as it is saved: in UTF-8, without white space, and without a name or a status. */
    public static byte[] compact(MemorySegment text) {
        requireSize(text.byteSize());
        return JsonSource.read(JsonDialect.STREAM, text, SEND_DOCUMENT, json -> CompactJson.of(json, ADDED_FIELDS));
    }

    /** Reads what {@link #compact} gave. The result keeps {@code document}. */
    public static StreamDefinition read(byte[] document) {
        return JsonSource.read(JsonDialect.STREAM, MemorySegment.ofArray(document), SEND_DOCUMENT, json -> {
            StreamReader reader = new StreamReader(json);
            json.forEachKnownField("A stream", FIELDS, reader::field);
            return reader.finish();
        });
    }

    private void field(String field) throws IOException {
        switch (field) {
            case "pipeline" -> pipeline = json.scalar(field);
            case "params" -> json.forEachParameter((name, text) -> JobBuilder.putArgument(params, name, text));
            case "source" -> source = readSource();
            case "inputs" ->
                json.forEachField("The field 'inputs'", name -> {
                    requireRoom(inputs.size(), MAX_INPUTS, "inputs in its records");
                    inputs.add(RecordInputReader.read(NameRule.LOCAL.check("input", name), json));
                });
            case "state" ->
                json.forEachField("The field 'state'", name -> {
                    requireRoom(state.size(), MAX_INPUTS, "inputs that are state");
                    NameRule.LOCAL.check("state", name);
                    within("the state '" + name + "'", () -> state.add(readState(name)));
                });
            case "state_ttl" -> stateTtl = timeToLive(json.scalar(field));
            case "sinks" ->
                json.forEachElement("The field 'sinks'", () -> {
                    requireRoom(sinks.size(), MAX_SINKS, "sinks");
                    within("sink " + (sinks.size() + 1), () -> sinks.add(SinkReader.read(json)));
                });
            default -> isPaused = StreamFields.truthValue(field, json.scalar(field));
        }
    }

    private Source readSource() throws IOException {
        Map<String, String> texts = new HashMap<>();
        json.forEachKnownField(
                "A source",
                SOURCE_FIELDS,
                field -> texts.put(field, field.equals("schema") ? readSchema() : json.scalar(field)));
        Format format = Names.match("source format", texts.getOrDefault("format", "json"), Format.class);
        if (format != Format.AVRO && texts.containsKey("schema")) {
            throw Problem.invalid(
                    "The source has a 'schema', which only the format avro takes, but its format is %s.",
                    Names.lower(format.name()));
        }
        String from =
                Names.match("value of 'from'", texts.getOrDefault("from", "earliest"), List.of("earliest", "latest"));
        return new Source(
                StreamFields.topic(StepsReader.required("A source", "topic", texts.get("topic"))),
                format,
                texts.get("schema"),
                from.equals("latest"));
    }

    /** A string holds the schema's JSON, as a registry gives it, unless it is the name of a type, such as double. */
    private String readSchema() throws IOException {
        return json.token() == JsonToken.VALUE_STRING
                        && !json.parser.getText().chars().allMatch(Character::isLetter)
                ? json.parser.getText()
                : new String(CompactJson.of(json, List.of()), UTF_8);
    }

    private State readState(String name) throws IOException {
        Map<String, String> texts = new HashMap<>();
        List<EncodedTensor> initial = new ArrayList<>();
        json.forEachKnownField("A state", STATE_FIELDS, field -> {
            if (field.equals("initial")) {
                initial.add(readInitial());
            } else {
                texts.put(field, json.scalar(field));
            }
        });
        if (initial.isEmpty()) {
            throw Problem.invalid("A state needs the field 'initial', the value that each key begins with.");
        }
        return new State(
                name,
                initial.getFirst(),
                StepsReader.required("A state", "next", texts.get("next")),
                StreamFields.truthValue("finite", texts.getOrDefault("finite", "true")));
    }

    private EncodedTensor readInitial() throws IOException {
        try {
            return SavedPipelineReader.decoded(JsonTensorReader.describeWritten(json, null));
        } catch (Problem problem) {
            throw Problem.invalid("The field 'initial' cannot be read. %s", problem.detail());
        }
    }

    private static Duration timeToLive(String text) {
        double seconds = NumberUtils.isCreatable(text) && !Character.isLetter(text.charAt(text.length() - 1))
                ? NumberUtils.toDouble(text)
                : 0;
        if (seconds <= 0 || seconds > MAX_STATE_TTL.toSeconds()) {
            throw Problem.invalid(
                    "The field 'state_ttl' must be a number of seconds, above 0 and up to %d, but is %s.",
                    MAX_STATE_TTL.toSeconds(), Problem.quote(text));
        }
        return Duration.ofMillis(Math.max(1, Math.round(seconds * 1000)));
    }

    private StreamDefinition finish() {
        String name = StepsReader.required("A stream", "pipeline", pipeline);
        Source from = source;
        if (from == null) {
            throw Problem.invalid("A stream needs the field 'source', with the topic to read.");
        }
        if (sinks.isEmpty()) {
            throw Problem.invalid("A stream needs the field 'sinks', with at least one topic to write.");
        }
        if (stateTtl != null && state.isEmpty()) {
            throw Problem.invalid("The stream has a 'state_ttl', but no 'state' to forget.");
        }
        sinks.forEach(sink -> checkSink(sink, from));
        List<RecordInput> inRecord =
                inputs.stream().map(input -> input.finish(from.format())).toList();
        for (State carried : state) {
            if (inRecord.stream().anyMatch(input -> input.name().equals(carried.name()))) {
                throw Problem.invalid(
                        "The name '%s' is in both 'inputs' and 'state'. An input comes from the record or from state.",
                        carried.name());
            }
        }
        return new StreamDefinition(
                name,
                Collections.unmodifiableMap(params),
                from,
                inRecord,
                List.copyOf(state),
                stateTtl,
                List.copyOf(sinks),
                isPaused);
    }

    private static void checkSink(Sink sink, Source source) {
        if (sink.topic().equals(source.topic())) {
            throw Problem.invalid(
                    "The sink '%s' is also the source, so the stream would read its own results.", sink.topic());
        }
        if (!sink.copy().isEmpty() && !StreamFields.hasFields(source.format())) {
            throw Problem.invalid(
                    "The sink '%s' has 'copy', but a record in the format %s has no fields to copy.",
                    sink.topic(), Names.lower(source.format().name()));
        }
    }
}
