package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonToken;
import io.warpline.job.EncodedTensor;
import io.warpline.job.JobBuilder;
import io.warpline.job.PipelineBuilder;
import io.warpline.job.PipelineDocument;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.tensor.DType;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the document of a saved pipeline. */
public final class SavedPipelineReader {
    /** Room for the most steps, with long names and indented. */
    public static final int MAX_DOCUMENT_BYTES = 8 << 20;

    private static final String SEND_DOCUMENT = "A pipeline is a JSON object with its steps.";
    private static final List<String> FIELDS = List.of("summary", "inputs", "params", "steps", "outputs", "integers");
    private static final List<String> INPUT_FIELDS = List.of("name", "dtype", "shape");

    private final PipelineBuilder pipeline = new PipelineBuilder();
    private final List<PipelineDefinition.Input> inputs = new ArrayList<>();
    private final Map<String, String> defaults = new LinkedHashMap<>();
    private String summary = "A saved pipeline.";

    private SavedPipelineReader() {}

    public static void requireSize(long sizeBytes) {
        if (sizeBytes > MAX_DOCUMENT_BYTES) {
            throw Problem.tooLarge(
                    "A pipeline's document may have up to %s. Store its large tensors, and name them in the steps.",
                    ByteSizes.describe(MAX_DOCUMENT_BYTES));
        }
    }

    /** The document as it is saved: in UTF-8 and without white space. */
    public static byte[] compact(MemorySegment text) {
        requireSize(text.byteSize());
        return JsonSource.read(text, SEND_DOCUMENT, json -> CompactJson.of(json, List.of()));
    }

    /** The result keeps {@code document}. */
    public static PipelineDocument read(String name, byte[] document) {
        SavedPipelineReader reader = new SavedPipelineReader();
        return JsonSource.read(MemorySegment.ofArray(document), SEND_DOCUMENT, json -> {
            json.forEachKnownField("A pipeline", FIELDS, field -> reader.field(json, field));
            return reader.pipeline.finish(name, reader.summary, reader.inputs, reader.defaults);
        });
    }

    private void field(JsonSource json, String field) throws IOException {
        switch (field) {
            case "summary" -> summary = json.scalar(field);
            case "integers" -> pipeline.integers(json.scalar(field));
            case "steps" -> new StepsReader(pipeline, SavedPipelineReader::decoded).readSteps(json);
            case "outputs" -> pipeline.outputs(StepsReader.readOutputs(json));
            case "params" -> json.forEachParameter((name, text) -> JobBuilder.putArgument(defaults, name, text));
            default ->
                json.forEachElement("A saved pipeline's field 'inputs'", () -> {
                    PipelineBuilder.requireRoom(inputs.size(), JobBuilder.MAX_INPUTS, "inputs");
                    inputs.add(input(json));
                });
        }
    }

    private static PipelineDefinition.Input input(JsonSource json) throws IOException {
        if (json.token() == JsonToken.VALUE_STRING) {
            return new PipelineDefinition.Input(json.scalar("inputs"), null, null);
        }
        Map<String, String> texts = new HashMap<>();
        Map<String, List<Long>> lists = new HashMap<>();
        json.forEachKnownField("An input", INPUT_FIELDS, field -> {
            if (field.equals("shape")) {
                lists.put(field, readLengths(json));
            } else {
                texts.put(field, json.scalar(field));
            }
        });
        String dtype = texts.get("dtype");
        return new PipelineDefinition.Input(
                StepsReader.required("An input", "name", texts.get("name")),
                dtype == null ? null : DType.named(dtype),
                lists.get("shape"));
    }

    /** Reads an input's shape, in which -1 is any length. */
    static List<Long> readLengths(JsonSource json) throws IOException {
        return json.scalars("shape").stream().map(SavedPipelineReader::length).toList();
    }

    private static long length(String text) {
        long length = JsonTensorReader.length(text);
        if (length < -1) {
            throw Problem.invalid("An input's shape lists lengths, or -1 for any, but has %d.", length);
        }
        return length;
    }

    /** Decoding now refuses a bad number when its document is saved. */
    static EncodedTensor decoded(EncodedTensor tensor) {
        EncodedTensor shared = tensor.shared();
        var _ = shared.loader().load(shared.type().dtype(), Arena.ofAuto()::allocate);
        return shared;
    }
}
