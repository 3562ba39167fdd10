package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonToken;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition.Format;
import io.warpline.stream.StreamDefinition.Sink;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one of the sinks in a stream's document. */
final class SinkReader {
    static final int MAX_COPIES = 64;

    private static final List<String> FIELDS = List.of("topic", "outputs", "when", "format", "copy");

    private final JsonSource json;
    private final Map<String, String> copy = new LinkedHashMap<>();
    private @Nullable String topic;
    private @Nullable List<String> outputs;
    private @Nullable String when;
    private boolean isNpy;

    private SinkReader(JsonSource json) {
        this.json = json;
    }

    static Sink read(JsonSource json) throws IOException {
        SinkReader reader = new SinkReader(json);
        json.forEachKnownField("A sink", FIELDS, reader::field);
        return reader.finish();
    }

    private void field(String field) throws IOException {
        switch (field) {
            case "topic" -> topic = StreamFields.topic(json.scalar(field));
            case "outputs" -> outputs = readOutputs();
            case "when" -> when = json.scalar(field);
            case "format" ->
                isNpy = Names.match("sink format", json.scalar(field), List.of("json", "npy"))
                        .equals("npy");
            default ->
                json.forEachField("The field 'copy'", name -> {
                    StreamFields.requireRoom(copy.size(), MAX_COPIES, "copied fields in a sink");
                    copy.put(name, StreamFields.pointer(json.scalar(name)));
                });
        }
    }

    /** A lone name counts as a list of one. */
    private List<String> readOutputs() throws IOException {
        if (json.token() == JsonToken.VALUE_STRING) {
            return List.of(json.scalar("outputs"));
        }
        Set<String> names = new LinkedHashSet<>();
        json.forEachElement("The field 'outputs'", () -> {
            StreamFields.requireRoom(names.size(), PipelineDefinition.MAX_OUTPUTS, "outputs in a sink");
            if (!names.add(json.scalar("outputs"))) {
                throw Problem.invalid("The output %s is listed twice.", json.quoted());
            }
        });
        return List.copyOf(names);
    }

    private Sink finish() {
        if (isNpy && !copy.isEmpty()) {
            throw Problem.invalid("The format npy holds only tensors. For 'copy', use the format json.");
        }
        if (isNpy && outputs != null && outputs.isEmpty()) {
            throw Problem.invalid("The format npy needs an output to write, but 'outputs' is empty.");
        }
        return new Sink(
                StepsReader.required("A sink", "topic", topic),
                outputs,
                when,
                isNpy ? Format.NPY : Format.JSON,
                Collections.unmodifiableMap(copy));
    }
}
