package io.warpline.http.kserve;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.problem.Problem;
import io.warpline.service.registry.PipelineRegistry;
import io.warpline.tensor.DType;
import io.warpline.wire.kserve.InferenceTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An operation or a saved pipeline, as the Open Inference Protocol describes a model. */
record Model(String name, List<Port> inputs, List<String> requiredInputs, List<Port> outputs) {
    private static final String PLATFORM = "warpline";

    /** The protocol cannot say "any dtype and rank", so these stand in wherever a pipeline declares none. */
    private static final DType USUAL_DTYPE = DType.FLOAT32;

    private static final List<Long> ANY_SHAPE = List.of(-1L);

    public record Port(String name, String datatype, List<Long> shape) {}

    public record ModelMetadata(
            String name, List<String> versions, String platform, List<Port> inputs, List<Port> outputs) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record ConfigPort(
            String name,
            String dataType,
            List<Long> dims,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean optional) {}

    /** A batch size of 0 says that shapes are given whole. */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record ModelConfig(
            String name,
            String platform,
            String backend,
            int maxBatchSize,
            List<ConfigPort> input,
            List<ConfigPort> output) {}

    /** Throws a {@link Problem} if there is none. */
    static Model find(PipelineRegistry pipelines, String name) {
        Routine routine = pipelines.find(name).routine();
        List<Port> inputs = pipelines
                .lookUp(name)
                .map(saved -> saved.definition().inputs().stream()
                        .map(input -> portOf(input.name(), input.dtype(), input.shape())))
                .orElseGet(() -> (routine instanceof Operation listed
                                ? listed.inputNames().listed()
                                : routine.inputs())
                        .stream()
                                .map(input -> portOf(
                                        input,
                                        routine instanceof Operation operation && operation.holdsIndices(input)
                                                ? DType.INT64
                                                : null,
                                        null)))
                .toList();
        return new Model(
                routine.name(),
                inputs,
                routine.inputs(),
                routine.outputs().stream()
                        .map(output -> portOf(output, null, null))
                        .toList());
    }

    ModelMetadata metadata() {
        return new ModelMetadata(name, List.of(ModelResource.VERSION), PLATFORM, inputs, outputs);
    }

    ModelConfig config() {
        return new ModelConfig(
                name,
                PLATFORM,
                PLATFORM,
                0,
                configOf(inputs, input -> !requiredInputs.contains(input)),
                configOf(outputs, _ -> false));
    }

    private static Port portOf(String name, @Nullable DType dtype, @Nullable List<Long> shape) {
        List<Long> lengths = new ArrayList<>(Objects.requireNonNullElse(shape, ANY_SHAPE));
        if (dtype != null && dtype.isComplex()) {
            lengths.add(2L);
        }
        return new Port(name, InferenceTypes.nameOf(Objects.requireNonNullElse(dtype, USUAL_DTYPE)), lengths);
    }

    private static List<ConfigPort> configOf(List<Port> ports, Predicate<String> isOptional) {
        return ports.stream()
                .map(port -> new ConfigPort(
                        port.name(), "TYPE_" + port.datatype(), port.shape(), isOptional.test(port.name())))
                .toList();
    }
}
