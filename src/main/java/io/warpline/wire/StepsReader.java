package io.warpline.wire;

import com.fasterxml.jackson.core.JsonToken;
import io.warpline.ops.PipelineDefinition;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the fields {@code steps} and {@code outputs}, which job documents and saved pipelines share. */
final class StepsReader {
    private static final List<String> STEP_FIELDS = List.of("id", "op", "inputs", "params");
    private static final List<String> OUTPUT_FIELDS = List.of("name", "from");

    private final List<PipelineDefinition.Step> steps = new ArrayList<>();
    private final List<PipelineDefinition.Output> outputs = new ArrayList<>();
    private final List<Given> attachments = new ArrayList<>();
    private final UnaryOperator<WireTensor> keep;

    /** {@code keep} is applied to each tensor that is written in a step. */
    StepsReader(UnaryOperator<WireTensor> keep) {
        this.keep = keep;
    }

    void readSteps(JsonSource json) throws IOException {
        json.forEachElement("The field 'steps'", () -> {
            JsonSource.requireRoom(steps.size(), PipelineDefinition.MAX_STEPS, "steps");
            steps.add(new StepDraft(json).read());
        });
    }

    void readOutputs(JsonSource json) throws IOException {
        if (json.token() == JsonToken.START_ARRAY) {
            json.forEachElement("The field 'outputs'", () -> {
                Map<String, String> fields = new HashMap<>();
                json.forEachKnownField("An output", OUTPUT_FIELDS, field -> fields.put(field, json.scalar(field)));
                output(
                        required("An output", "name", fields.get("name")),
                        required("An output", "from", fields.get("from")));
            });
        } else {
            json.forEachField("The field 'outputs'", name -> output(name, json.scalar(name)));
            outputs.sort(Comparator.comparing(PipelineDefinition.Output::name));
        }
        if (outputs.isEmpty()) {
            throw Problem.invalid(
                    "The field 'outputs' is empty. Name one, or leave the field out to get the last step's result.");
        }
    }

    /** The names that the steps use after a dollar sign. */
    Set<String> usedParameters() {
        return steps.stream().flatMap(PipelineDefinition.Step::usedParameters).collect(Collectors.toSet());
    }

    PipelineDocument finish(
            String name, String summary, List<PipelineDefinition.Input> inputs, Map<String, String> defaults) {
        if (steps.isEmpty()) {
            throw Problem.invalid("A pipeline needs at least one step, in the field 'steps'.");
        }
        return new PipelineDocument(
                new PipelineDefinition(
                        name,
                        summary,
                        inputs,
                        defaults,
                        steps,
                        outputs.isEmpty()
                                ? List.of(new PipelineDefinition.Output(
                                        "result", steps.getLast().id()))
                                : outputs,
                        attachments.size()),
                attachments);
    }

    static String required(String what, String field, @Nullable String value) {
        if (value == null) {
            throw Problem.invalid("%s needs the field '%s'.", what, field);
        }
        return value;
    }

    private void output(String name, String from) {
        JsonSource.requireRoom(outputs.size(), PipelineDefinition.MAX_OUTPUTS, "outputs");
        outputs.add(new PipelineDefinition.Output(name, from));
    }

    private final class StepDraft {
        private final JsonSource json;
        private final Map<String, PipelineDefinition.Argument> inputs = new LinkedHashMap<>();
        private final Map<String, WireInput> tensors = new LinkedHashMap<>();
        private final Map<String, String> params = new HashMap<>();
        private @Nullable String id;
        private @Nullable String op;

        StepDraft(JsonSource json) {
            this.json = json;
        }

        PipelineDefinition.Step read() throws IOException {
            try {
                json.forEachKnownField("A step", STEP_FIELDS, this::field);
                var step = new PipelineDefinition.Step(
                        required("A step", "id", id), required("A step", "op", op), inputs, params);
                tensors.forEach((name, tensor) -> attachments.add(new Given(name, step.id(), tensor)));
                return step;
            } catch (Problem problem) {
                throw problem.inStep(id == null ? "#" + (steps.size() + 1) : id);
            }
        }

        private void field(String field) throws IOException {
            switch (field) {
                case "id" -> id = json.scalar(field);
                case "op" -> op = json.scalar(field);
                case "params" -> JobDraft.readParams(json, params);
                default ->
                    json.forEachField("The field 'inputs'", name -> {
                        JsonSource.requireRoom(inputs.size(), JobDraft.MAX_INPUTS, "inputs");
                        inputs.put(name, argument(name));
                    });
            }
        }

        private PipelineDefinition.Argument argument(String name) throws IOException {
            if (json.token() == JsonToken.VALUE_STRING) {
                return new PipelineDefinition.Reference(json.scalar(name));
            }
            if (json.token().isNumeric() && Double.isFinite(json.parser.getDoubleValue())) {
                return new PipelineDefinition.Scalar(json.parser.getDoubleValue());
            }
            int index = attachments.size() + tensors.size();
            JsonSource.requireRoom(index, PipelineDefinition.MAX_TENSORS, "tensors");
            try {
                WireInput input = JsonTensorReader.describe(json);
                tensors.put(name, input instanceof WireTensor tensor ? keep.apply(tensor) : input);
            } catch (Problem problem) {
                throw Given.unreadable(name, problem);
            }
            return new PipelineDefinition.Attachment(index);
        }
    }
}
