package io.warpline.wire.kserve;

import static java.util.Objects.requireNonNull;

import io.warpline.job.JobBuilder;
import io.warpline.job.JobOptions;
import io.warpline.job.JobRequest;
import io.warpline.job.JobResult;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.Param;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.wire.json.JsonSource;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** An inference request of the Open Inference Protocol, with its extension for binary tensors. */
public final class InferenceRequest {
    /** KServe's and MLServer's clients add these parameters, which change no element. */
    private static final List<String> IGNORED = List.of("content_type", "headers", "model_name", "model_version");

    private static final String SEND_REQUEST =
            "Send an inference request in JSON, with any binary inputs after it, or send .npy files to /v1/ops/{op}.";

    private static final List<String> FIELDS =
            List.of("id", "parameters", "inputs", "outputs", "model_name", "model_version");
    private static final List<String> OUTPUT_FIELDS = List.of("name", "parameters");
    private static final List<String> OUTPUT_PARAMETERS = withIgnored("binary_data");

    private static final Param<Boolean> COMPLEX =
            Param.flag("complex", false, "Reads float inputs with a last axis of 2 as complex.");
    private static final Param<Boolean> BINARY_OUTPUT =
            Param.flag("binary_data_output", false, "Sends outputs as raw bytes.");
    private static final Param<Boolean> BINARY = Param.flag("binary_data", false, "Sends this output as raw bytes.");

    private final List<InferenceInput> inputs = new ArrayList<>();

    /** The parameters of each output that is asked for. */
    private final Map<String, Map<String, String>> outputs = new LinkedHashMap<>();

    private final JobRequest job;
    private final boolean binaryByDefault;
    private @Nullable String id;

    /**
     * Reads all but the elements, and borrows {@code body}.
     *
     * @param jsonBytes how much of the body is JSON
     * @throws Problem if the body is not such a request
     */
    public InferenceRequest(
            LinkedRoutine linked,
            Map<String, String> query,
            MemorySegment body,
            long jsonBytes,
            boolean waitsForKernels) {
        if (jsonBytes > body.byteSize()) {
            throw Problem.malformed(
                    "Inference-Header-Content-Length is %d, but the body has only %d bytes.",
                    jsonBytes, body.byteSize());
        }
        Map<String, String> parameters = new HashMap<>();
        try {
            JsonSource.read(body.asSlice(0, jsonBytes), SEND_REQUEST, json -> {
                json.forEachKnownField("An inference request", FIELDS, field -> read(json, field, parameters));
                return parameters;
            });
        } catch (Problem problem) {
            boolean hasBinary = inputs.stream().anyMatch(input -> input.binaryBytes() > 0);
            throw hasBinary && problem.code() == Code.MALFORMED
                    ? Problem.malformed(
                            "With binary inputs, the header Inference-Header-Content-Length must give the length of the JSON, and %d bytes are not one JSON value.",
                            jsonBytes)
                    : problem;
        }
        binaryByDefault = BINARY_OUTPUT.from(parameters);
        JobBuilder builder = new JobBuilder(linked, query, _ -> linked);
        parameters.keySet().removeIf(name -> IGNORED.contains(name) && !declares(linked, name));
        parameters.forEach((name, text) -> passOn(name, text, builder));
        addInputs(builder, body.asSlice(jsonBytes), COMPLEX.from(parameters));
        builder.requireOutputs(outputs.keySet());
        if (waitsForKernels) {
            builder.waitForKernels();
        }
        job = builder.finish();
        if (job.options().keeping().isPresent()) {
            throw Problem.invalid("The protocol has no answer for the option 'store'. Send this job to /v1/ops/{op}.");
        }
    }

    /** Reads a whole number from 0, of the JSON or of a header. */
    public static long count(String name, String text) {
        long count = NumberUtils.toLong(text, -1);
        if (count < 0) {
            throw Problem.invalid("%s must be a whole number from 0, but is %s.", name, Problem.quote(text));
        }
        return count;
    }

    /** The parameters that an input or an output may have. */
    static List<String> withIgnored(String parameter) {
        return Stream.concat(Stream.of(parameter), IGNORED.stream()).toList();
    }

    public JobRequest job() {
        return job;
    }

    /** The outputs that it asks for, in its order, or else all. */
    public InferenceReply reply(String modelVersion, JobResult result) {
        Map<String, Tensor> byName = new HashMap<>();
        result.names().forEach(name -> byName.put(name, result.outputs().get(byName.size())));
        List<InferenceReply.Output> chosen = new ArrayList<>();
        for (String name : outputs.isEmpty() ? result.names() : outputs.keySet()) {
            Map<String, String> own = outputs.getOrDefault(name, Map.of());
            chosen.add(new InferenceReply.Output(
                    name,
                    requireNonNull(byName.get(name)),
                    own.containsKey(BINARY.name()) ? BINARY.from(own) : binaryByDefault));
        }
        return new InferenceReply(job.linked().routine().name(), modelVersion, id, chosen);
    }

    private void read(JsonSource json, String field, Map<String, String> parameters) throws IOException {
        switch (field) {
            case "id" -> id = json.scalar(field);
            case "parameters" -> json.forEachParameter((name, text) -> JobBuilder.putArgument(parameters, name, text));
            case "inputs" ->
                json.forEachElement("The field 'inputs'", () -> {
                    JobBuilder.requireRoomForInput(inputs.size());
                    inputs.add(new InferenceInput(json));
                });
            case "outputs" -> json.forEachElement("The field 'outputs'", () -> readOutput(json));
            default -> {
                // The path says which model runs.
                var _ = json.scalar(field);
            }
        }
    }

    private static boolean declares(LinkedRoutine linked, String parameter) {
        return linked.routine().params().stream().anyMatch(param -> param.name().equalsIgnoreCase(parameter));
    }

    private void readOutput(JsonSource json) throws IOException {
        List<String> names = new ArrayList<>(1);
        Map<String, String> own = new HashMap<>();
        json.forEachKnownField("An output", OUTPUT_FIELDS, field -> {
            if (field.equals("name")) {
                names.add(json.scalar(field));
            } else {
                json.forEachKnownField(
                        "The parameters of an output", OUTPUT_PARAMETERS, name -> own.put(name, json.scalar(name)));
            }
        });
        var _ = BINARY.from(own);
        if (names.isEmpty() || outputs.put(names.getFirst(), own) != null || outputs.size() > JobBuilder.MAX_OUTPUTS) {
            throw Problem.invalid(
                    "Each output needs a 'name' of its own, and there may be up to %d.", JobBuilder.MAX_OUTPUTS);
        }
    }

    private void addInputs(JobBuilder builder, MemorySegment binary, boolean complex) {
        long offset = 0;
        for (InferenceInput input : inputs) {
            MemorySegment rest = binary.asSlice(offset);
            builder.input(
                    input.name(), () -> complex ? InferenceTypes.paired(input.describe(rest)) : input.describe(rest));
            offset += input.binaryBytes();
        }
        if (offset < binary.byteSize()) {
            throw Problem.malformed("%d bytes follow the last input.", binary.byteSize() - offset);
        }
    }

    /** In the protocol, 0 leaves either option unset, 1 is the highest priority, and a timeout is in microseconds. */
    private static void passOn(String name, String text, JobBuilder builder) {
        if (name.equals(COMPLEX.name()) || name.equals(BINARY_OUTPUT.name())) {
            return;
        }
        if (!name.equals("priority") && !name.equals("timeout")) {
            builder.argument(name, text);
            return;
        }
        long value = count("The " + name, text);
        if (value > 0) {
            builder.argument(
                    name,
                    name.equals("timeout")
                            ? BigDecimal.valueOf(value, 6).toPlainString()
                            : Long.toString(Math.max(0, JobOptions.MAX_PRIORITY + 1 - value)));
        }
    }
}
