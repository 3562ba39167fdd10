package io.warpline.wire.json;

import io.warpline.job.JobBuilder;
import io.warpline.job.JobOptions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads the two kinds of JSON body: an operation's inputs, and a job document. */
public final class JsonJobReader {
    private static final List<String> FIELDS = Stream.concat(
                    Stream.of("op", "params", "inputs", "steps", "outputs"), JobOptions.NAMES.stream())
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
            case "inputs" -> inputs(json, "The field 'inputs'", builder);
            default -> builder.option(field, json.scalar(field));
        }
    }

    private static void inputs(JsonSource json, String what, JobBuilder builder) throws IOException {
        json.forEachField(
                what, name -> builder.input(name, () -> JsonTensorReader.describe(json, builder.needsData())));
    }
}
