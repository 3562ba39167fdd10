package io.warpline.service.registry;

import static java.util.Objects.requireNonNull;

import io.warpline.job.EncodedTensor;
import io.warpline.job.JobBuilder;
import io.warpline.job.JobRequest;
import io.warpline.job.LinkedRoutine;
import io.warpline.job.TensorReference;
import io.warpline.pipeline.Calls;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Checks a pipeline that is being saved, as far as its document and the stored tensors allow. */
public final class PipelineCheck {
    public interface Planning {
        /** Throws the {@link Problem} of a job that cannot be planned. {@code stored} gives the type of a stored tensor. */
        void requirePlannable(String tenant, JobRequest request, Function<String, TensorType> stored);
    }

    private final Planning planning;
    private final Function<String, TensorTable> tensorsOf;

    PipelineCheck(Planning planning, Function<String, TensorTable> tensorsOf) {
        this.planning = planning;
        this.tensorsOf = tensorsOf;
    }

    /** Its references and parameters are always checked. It is planned, with its defaults, if the type of every tensor is known. */
    void check(String tenant, PipelineDefinition definition, LinkedRoutine linked) {
        var _ = new Calls(linked.routine(), Map.of());
        JobBuilder job = new JobBuilder(linked, Map.of(), _ -> linked);
        for (PipelineDefinition.Input input : definition.inputs()) {
            DType dtype = input.dtype();
            List<Long> lengths = input.shape();
            if (dtype == null || lengths == null || lengths.contains(-1L)) {
                return;
            }
            Shape shape = Shape.of(lengths.stream().mapToLong(Long::longValue).toArray());
            job.input(input.name(), () -> EncodedTensor.withoutData(new TensorType(dtype, shape)));
        }
        JobRequest request = job.finish();
        storedTypes(request, tensorsOf.apply(tenant))
                .ifPresent(
                        types -> planning.requirePlannable(tenant, request, name -> requireNonNull(types.get(name))));
    }

    /** What the document says of each, since the tensor may be saved later, or else what is stored. Empty if one has neither. */
    private static Optional<Map<String, TensorType>> storedTypes(JobRequest request, TensorTable tensors) {
        Map<String, TensorType> types = new HashMap<>();
        List<TensorReference> references = request.references();
        for (TensorReference reference : references) {
            if (reference.dtype() != null && reference.shape() != null) {
                types.put(reference.name(), new TensorType(reference.dtype(), reference.shape()));
            }
        }
        for (TensorReference reference : references) {
            tensors.lookUp(reference.name()).ifPresent(entry -> types.putIfAbsent(entry.name(), entry.type()));
            if (!types.containsKey(reference.name())) {
                return Optional.empty();
            }
        }
        return Optional.of(types);
    }
}
