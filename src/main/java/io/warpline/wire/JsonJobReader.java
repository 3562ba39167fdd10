package io.warpline.wire;

import io.warpline.ops.JobOptions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;

/** Reads the two kinds of JSON body: an operation's inputs, and a job document. */
final class JsonJobReader {
    private static final List<String> FIELDS = Stream.concat(
                    Stream.of("op", "params", "inputs", "steps", "outputs"), JobOptions.NAMES.stream())
            .toList();

    private JsonJobReader() {}

    static void readInputs(MemorySegment text, JobDraft draft) {
        JsonSource.read(text, Format.SEND_TENSORS, json -> {
            inputs(json, "The body", draft);
            return draft;
        });
    }

    static void readDocument(MemorySegment text, JobDraft draft) {
        JsonSource.read(text, "Send a job document, or send .npy files to /v1/ops/{op}.", json -> {
            json.forEachKnownField("A job document", FIELDS, field -> field(json, field, draft));
            return draft;
        });
    }

    private static void field(JsonSource json, String field, JobDraft draft) throws IOException {
        switch (field) {
            case "op" -> draft.operation(json.scalar(field));
            case "steps" -> draft.steps().readSteps(json);
            case "outputs" -> draft.steps().readOutputs(json);
            case "params" -> draft.readParams(json);
            case "inputs" -> inputs(json, "The field 'inputs'", draft);
            default -> draft.argument(field, json.scalar(field));
        }
    }

    private static void inputs(JsonSource json, String what, JobDraft draft) throws IOException {
        json.forEachField(what, name -> draft.input(name, () -> JsonTensorReader.describe(json)));
    }
}
