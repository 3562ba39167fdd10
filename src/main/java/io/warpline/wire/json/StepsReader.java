package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonToken;
import io.warpline.job.EncodedTensor;
import io.warpline.job.JobBuilder;
import io.warpline.job.JobInput;
import io.warpline.job.NamedInput;
import io.warpline.job.PipelineBuilder;
import io.warpline.pipeline.Literal;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the fields {@code steps} and {@code outputs}, which job documents and saved pipelines share. */
final class StepsReader {
    private static final List<String> STEP_FIELDS = List.of("id", "op", "inputs", "params", "steps", "while", "next");
    private static final List<String> OUTPUT_FIELDS = List.of("name", "from");

    private final PipelineBuilder pipeline;
    private final UnaryOperator<EncodedTensor> keep;

    /** {@code keep} is applied to each tensor that is written in a step. */
    StepsReader(PipelineBuilder pipeline, UnaryOperator<EncodedTensor> keep) {
        this.pipeline = pipeline;
        this.keep = keep;
    }

    void readSteps(JsonSource json) throws IOException {
        pipeline.steps(stepsOf(json));
    }

    private List<PipelineDefinition.Step> stepsOf(JsonSource json) throws IOException {
        List<PipelineDefinition.Step> steps = new ArrayList<>();
        json.forEachElement("The field 'steps'", () -> steps.add(new StepReader(json).read()));
        return steps;
    }

    static List<PipelineDefinition.Output> readOutputs(JsonSource json) throws IOException {
        List<PipelineDefinition.Output> outputs = new ArrayList<>();
        if (json.token() == JsonToken.START_ARRAY) {
            json.forEachElement("The field 'outputs'", () -> {
                Map<String, String> fields = new HashMap<>();
                json.forEachKnownField("An output", OUTPUT_FIELDS, field -> fields.put(field, json.scalar(field)));
                addOutput(
                        outputs,
                        required("An output", "name", fields.get("name")),
                        required("An output", "from", fields.get("from")));
            });
        } else {
            json.forEachField("The field 'outputs'", name -> addOutput(outputs, name, json.scalar(name)));
            outputs.sort(Comparator.comparing(PipelineDefinition.Output::name));
        }
        if (outputs.isEmpty()) {
            throw Problem.invalid(
                    "The field 'outputs' is empty. Name one, or leave the field out to get the last step's result.");
        }
        return outputs;
    }

    static String required(String what, String field, @Nullable String value) {
        if (value == null) {
            throw Problem.invalid("%s needs the field '%s'.", what, field);
        }
        return value;
    }

    private static void addOutput(List<PipelineDefinition.Output> outputs, String name, String from) {
        PipelineBuilder.requireRoom(outputs.size(), PipelineDefinition.MAX_OUTPUTS, "outputs");
        outputs.add(new PipelineDefinition.Output(name, from));
    }

    private final class StepReader {
        private final JsonSource json;
        private final Map<String, PipelineDefinition.Argument> inputs = new LinkedHashMap<>();
        private final Map<String, String> params = new HashMap<>();
        private @Nullable String id;
        private @Nullable String op;
        private @Nullable List<PipelineDefinition.Step> steps;
        private @Nullable String condition;
        private @Nullable Map<String, String> next;
        private boolean isListed;
        private int position;

        StepReader(JsonSource json) {
            this.json = json;
        }

        PipelineDefinition.Step read() throws IOException {
            int number = pipeline.countStep();
            int firstAttachment = pipeline.attachmentCount();
            try {
                json.forEachKnownField("A step", STEP_FIELDS, this::field);
                String name = required("A step", "id", id);
                pipeline.assign(firstAttachment, name);
                return steps == null && condition == null && next == null
                        ? new PipelineDefinition.Step(name, required("A step", "op", op), inputs, isListed, params)
                        : loop(name);
            } catch (Problem problem) {
                throw problem.inStep(id == null ? "#" + number : id);
            }
        }

        private PipelineDefinition.Step loop(String name) {
            if (op != null) {
                throw Problem.invalid(
                        "A step has either 'op' or, if it is a loop, 'steps', 'next' and perhaps 'while'.");
            }
            if (steps == null || next == null) {
                throw Problem.invalid("A loop needs the field '%s'.", steps == null ? "steps" : "next");
            }
            if (isListed || inputs.isEmpty()) {
                throw Problem.invalid(
                        "A loop's field 'inputs' must be an object that names each carried value, and gives its first value.");
            }
            for (String carried : next.keySet()) {
                if (!inputs.containsKey(carried)) {
                    throw Names.unknown(Code.INVALID_ARGUMENT, "carried value", carried, inputs.keySet());
                }
            }
            return new PipelineDefinition.Step(
                    name,
                    PipelineDefinition.Step.LOOP,
                    inputs,
                    false,
                    params,
                    new PipelineDefinition.Body(steps, condition, next));
        }

        private void field(String field) throws IOException {
            switch (field) {
                case "id" -> id = json.scalar(field);
                case "op" -> op = json.scalar(field);
                case "params" -> json.forEachParameter((name, text) -> JobBuilder.putArgument(params, name, text));
                case "steps" -> steps = stepsOf(json);
                case "while" -> condition = json.scalar(field);
                case "next" -> next = readNext();
                default -> readInputs();
            }
        }

        private Map<String, String> readNext() throws IOException {
            Map<String, String> references = new LinkedHashMap<>();
            json.forEachField("The field 'next'", name -> {
                PipelineBuilder.requireRoom(references.size(), JobBuilder.MAX_INPUTS, "carried values in a loop");
                references.put(name, json.scalar(name));
            });
            return references;
        }

        /** In a list, null leaves an input out. */
        private void readInputs() throws IOException {
            isListed = json.token() == JsonToken.START_ARRAY;
            if (!isListed) {
                json.forEachField("The field 'inputs'", this::readInput);
                return;
            }
            json.forEachElement("The field 'inputs'", () -> {
                PipelineBuilder.requireRoom(position, JobBuilder.MAX_INPUTS, "inputs");
                if (json.token() != JsonToken.VALUE_NULL) {
                    readInput(PipelineDefinition.Step.keyAt(position));
                }
                position++;
            });
        }

        private void readInput(String name) throws IOException {
            PipelineBuilder.requireRoom(inputs.size(), JobBuilder.MAX_INPUTS, "inputs");
            inputs.put(name, argument(name));
        }

        private PipelineDefinition.Argument argument(String name) throws IOException {
            if (json.token() == JsonToken.VALUE_STRING) {
                return new PipelineDefinition.Reference(json.scalar(name));
            }
            if (json.token().isNumeric() && Double.isFinite(json.parser.getDoubleValue())) {
                try {
                    return new PipelineDefinition.Scalar(Literal.parse(json.parser.getText()));
                } catch (NumberFormatException e) {
                    throw Problem.invalid("The exponent of the number %s is out of range.", json.quoted());
                }
            }
            PipelineBuilder.requireRoom(pipeline.attachmentCount(), PipelineDefinition.MAX_TENSORS, "tensors");
            try {
                JobInput input = JsonTensorReader.describe(json);
                return new PipelineDefinition.Attachment(
                        pipeline.attach(name, input instanceof EncodedTensor tensor ? keep.apply(tensor) : input));
            } catch (Problem problem) {
                throw NamedInput.unreadable(name, problem);
            }
        }
    }
}
