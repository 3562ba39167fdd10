package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonToken;
import io.warpline.job.JobBuilder;
import io.warpline.job.JobOptions;
import io.warpline.job.PipelineBuilder;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads the two kinds of JSON body: an operation's inputs, and a job document. */
public final class JsonJobReader {
    private static final List<String> FIELDS = Stream.concat(
                    Stream.of("op", "params", "inputs", "steps", "outputs", "into"), JobOptions.NAMES.stream())
            .toList();

    private JsonJobReader() {}

    public static void readInputs(MemorySegment text, JobBuilder builder) {
        JsonSource.read(text, JsonTensorReader.SEND_TENSORS, json -> {
            inputs(json, "The body", builder);
            return builder;
        });
    }

    public static void readDocument(MemorySegment text, JobBuilder builder) {
        JsonSource.read(text, "Send a job document, or send .npy files to /v1/ops/{op}.", json -> {
            json.forEachKnownField("A job document", FIELDS, field -> field(json, field, builder));
            return builder;
        });
    }

    private static void field(JsonSource json, String field, JobBuilder builder) throws IOException {
        switch (field) {
            case "op" -> builder.operation(json.scalar(field));
            case "steps" -> new StepsReader(builder.steps(), UnaryOperator.identity()).readSteps(json);
            case "outputs" -> builder.steps().outputs(StepsReader.readOutputs(json));
            case "params" -> json.forEachParameter(builder::argument);
            case "inputs" -> readDocumentInputs(json, builder);
            case "into" -> readDestination(json, builder);
            case "store" -> readStore(json, builder);
            default -> builder.option(field, json.scalar(field));
        }
    }

    /** It is a name for all outputs, or an object with a name for each of some. */
    private static void readStore(JsonSource json, JobBuilder builder) throws IOException {
        if (json.token() != JsonToken.START_OBJECT) {
            builder.option("store", json.scalar("store"));
            return;
        }
        Map<String, String> names = new LinkedHashMap<>();
        json.forEachField("The field 'store'", output -> {
            PipelineBuilder.requireRoom(names.size(), JobBuilder.MAX_OUTPUTS, "outputs and statuses");
            if (json.token() != JsonToken.VALUE_STRING) {
                throw Problem.invalid(
                        "The field 'store' must give the output %s a name, as a string, but has %s.",
                        Problem.quote(output), json.quoted());
            }
            names.put(output, json.scalar(output));
        });
        builder.keep(names);
    }

    /** A job that is only planned has no regions. */
    private static void readDestination(JsonSource json, JobBuilder builder) throws IOException {
        if (builder.needsData()) {
            builder.deliverTo(DestinationReader.read(json, builder.regionUses()));
        } else {
            json.skip();
        }
    }

    /** A list holds only objects, or it could be taken for one tensor's bare numbers. */
    private static void readDocumentInputs(JsonSource json, JobBuilder builder) throws IOException {
        if (json.token() != JsonToken.START_ARRAY) {
            inputs(json, "The field 'inputs'", builder);
            return;
        }
        json.forEachElement("The field 'inputs'", () -> {
            if (json.token() != JsonToken.START_OBJECT) {
                throw Problem.invalid(
                        "The field 'inputs' must be a JSON object with each input under its name, or a list of objects such as {\"data\": [1, 2]}.");
            }
            builder.listedInput(() -> JsonTensorReader.describe(json, builder));
        });
    }

    private static void inputs(JsonSource json, String what, JobBuilder builder) throws IOException {
        json.forEachField(what, name -> builder.input(name, () -> JsonTensorReader.describe(json, builder)));
    }
}
