package io.warpline.http;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.warpline.engine.Estimate;
import io.warpline.plan.Explanation;
import io.warpline.plan.Instruction;
import io.warpline.plan.PlanPrinter;
import io.warpline.tensor.TensorType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What {@code POST /v1/plans} answers. The kernels are those of the whole job, even if it would run in parts. */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
record PlanDocument(List<Step> steps, List<Kernel> kernels, long deviceBytes, double estimatedSeconds, long parts) {
    record Step(String id, String op, Map<String, Output> outputs) {
        static Step of(Explanation.Step step) {
            Map<String, Output> outputs = new LinkedHashMap<>();
            step.outputs()
                    .forEach((name, type) ->
                            outputs.put(name, Output.of(type, step.countedAxes().getOrDefault(name, -1))));
            return new Step(step.id(), step.operation(), outputs);
        }
    }

    record Output(String dtype, List<Long> shape) {
        /** A length that depends on the data is -1. */
        static Output of(TensorType type, int countedAxis) {
            return new Output(
                    type.dtype().label(),
                    IntStream.range(0, type.shape().rank())
                            .mapToObj(axis ->
                                    axis == countedAxis ? -1 : type.shape().length(axis))
                            .toList());
        }
    }

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Kernel(String kind, List<String> steps, double estimatedSeconds) {}

    static PlanDocument of(Explanation explanation, Estimate estimate) {
        List<Instruction> instructions = explanation.plan().plan().instructions();
        return new PlanDocument(
                explanation.steps().stream().map(Step::of).toList(),
                IntStream.range(0, instructions.size())
                        .mapToObj(position -> new Kernel(
                                PlanPrinter.kindOf(instructions.get(position).primitive()),
                                explanation.plan().stepsOf(instructions.get(position)),
                                estimate.instructionSeconds().get(position)))
                        .toList(),
                estimate.deviceBytes(),
                estimate.seconds(),
                estimate.parts());
    }
}
