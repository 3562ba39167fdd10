package io.warpline.wire;

import io.warpline.ops.Catalogue;
import io.warpline.ops.JobOptions;
import io.warpline.problem.Names;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;

/** Reads the two kinds of JSON body: an operation's inputs, and a job document. */
final class JsonJobReader {
    private static final List<String> FIELDS = Stream.concat(
                    Stream.of("op", "params", "inputs"), JobOptions.NAMES.stream())
            .toList();

    private JsonJobReader() {}

    static void readInputs(MemorySegment text, JobDraft draft) {
        JsonSource.read(text, json -> {
            inputs(json, "The body", draft);
            return draft;
        });
    }

    static void readDocument(MemorySegment text, JobDraft draft) {
        JsonSource.read(text, json -> {
            json.forEachField(
                    "A job document", name -> field(json, Names.match("field of a job document", name, FIELDS), draft));
            return draft;
        });
    }

    private static void field(JsonSource json, String field, JobDraft draft) throws IOException {
        if (json.isUnset()) {
            return;
        }
        switch (field) {
            case "op" -> draft.operation(Catalogue.find(json.scalar(field)));
            case "params" ->
                json.forEachField("The field 'params'", name -> draft.argument(name, json.parameter(name)));
            case "inputs" -> inputs(json, "The field 'inputs'", draft);
            default -> draft.argument(field, json.scalar(field));
        }
    }

    private static void inputs(JsonSource json, String what, JobDraft draft) throws IOException {
        json.forEachField(what, name -> draft.input(name, () -> JsonTensorReader.describe(json)));
    }
}
