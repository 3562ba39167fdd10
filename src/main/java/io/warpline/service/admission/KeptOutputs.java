package io.warpline.service.admission;

import static java.util.Objects.requireNonNull;

import io.warpline.job.JobOptions;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The outputs of a job that become stored tensors, in the order of the plan's outputs.
 *
 * @param positions among the plan's outputs
 * @param names that they are stored under
 * @param types the least that they can be
 */
public record KeptOutputs(Set<Integer> positions, List<String> names, List<TensorType> types) {
    private static final KeptOutputs NONE = new KeptOutputs(Set.of(), List.of(), List.of());

    /** Throws a {@link Problem} if the options name an output that the plan does not have. */
    static KeptOutputs of(JobOptions options, BoundPlan plan) {
        if (options.keeping().isEmpty()) {
            return NONE;
        }
        List<String> outputNames = plan.outputNames();
        if (outputNames.isEmpty()) {
            throw Problem.invalid("With these inputs the job has no outputs, so it has none to store.");
        }
        Map<String, String> storedNames = switch (options.keeping().get()) {
            case JobOptions.KeepAll all -> namesOfAll(all.name(), plan);
            case JobOptions.KeepSome some -> some.names();
        };
        Admission.requireOutputs(storedNames.keySet(), outputNames);
        List<Integer> positions = IntStream.range(0, outputNames.size())
                .filter(position -> storedNames.containsKey(outputNames.get(position)))
                .boxed()
                .toList();
        return new KeptOutputs(
                Set.copyOf(positions),
                positions.stream()
                        .map(position -> requireNonNull(storedNames.get(outputNames.get(position))))
                        .toList(),
                positions.stream().map(plan::leastTypeOf).toList());
    }

    long sizeBytes() {
        return types.isEmpty()
                ? 0
                : types.stream().mapToLong(TensorType::sizeBytes).sum();
    }

    /** A lone output takes the name itself. Statuses do not count. */
    private static Map<String, String> namesOfAll(String name, BoundPlan plan) {
        boolean isLone = plan.outputNames().size() - plan.statusCount() == 1;
        Map<String, String> names = new HashMap<>();
        for (int position = 0; position < plan.outputNames().size(); position++) {
            String output = plan.outputNames().get(position);
            names.put(output, isLone && position == 0 ? name : name + "." + output);
        }
        return names;
    }
}
