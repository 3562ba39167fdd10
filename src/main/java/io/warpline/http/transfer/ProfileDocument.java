package io.warpline.http.transfer;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.vertx.core.json.Json;
import io.warpline.engine.schedule.JobProfile;
import io.warpline.plan.Instruction;
import io.warpline.plan.PlanPrinter;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A job's profile as its client reads it.
 *
 * @param omitted what a header had no room for
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record ProfileDocument(
        List<Kernel> kernels, long parts, @Nullable Omitted omitted) {
    /** Beside the other headers, this fits the 4 KiB that nginx allows by default. */
    private static final int MAX_HEADER_LENGTH = 3 << 10;

    private static final int MAX_HEADER_STEPS = 4;

    /** Enough for the fields around the kernels. */
    private static final int ENCLOSING_LENGTH = 128;

    /** {@code seconds} is that of all its {@code runs}. */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Kernel(
            String kind,
            List<String> steps,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) int omittedSteps,
            long runs,
            double seconds) {
        /** The last steps say best what it makes. */
        Kernel shortened() {
            int omitted = Math.max(0, steps.size() - MAX_HEADER_STEPS);
            return new Kernel(kind, steps.subList(omitted, steps.size()), omitted, runs, seconds);
        }

        Kernel plus(Kernel other) {
            return new Kernel(kind, steps, omittedSteps, runs + other.runs, seconds + other.seconds);
        }
    }

    record Omitted(int kernels, double seconds) {}

    /** The last part may be shorter than the others, and have a plan of its own. Its kernels are added to their like. */
    static ProfileDocument of(JobProfile profile, Function<Instruction, List<String>> stepsOf) {
        record Key(boolean combines, int position, String kind, List<String> steps) {}
        Map<Key, Kernel> kernels = new LinkedHashMap<>();
        for (JobProfile.Stage stage : profile.stages()) {
            List<Instruction> instructions = stage.plan().instructions();
            for (int position = 0; position < instructions.size(); position++) {
                String kind = PlanPrinter.kindOf(instructions.get(position).primitive());
                List<String> steps = stepsOf.apply(instructions.get(position));
                kernels.merge(
                        new Key(stage.combines(), position, kind, steps),
                        new Kernel(kind, steps, 0, stage.runs(), stage.times().nanosOf(position) / 1e9),
                        Kernel::plus);
            }
        }
        return new ProfileDocument(List.copyOf(kernels.values()), profile.parts(), null);
    }

    /** As many of the slowest kernels as fit, in their order. Names of steps are ASCII. */
    String header() {
        List<Integer> slowestFirst = IntStream.range(0, kernels.size())
                .boxed()
                .sorted(Comparator.comparingDouble(
                        position -> -kernels.get(position).seconds()))
                .toList();
        SortedMap<Integer, Kernel> shown = new TreeMap<>();
        int length = ENCLOSING_LENGTH;
        for (int position : slowestFirst) {
            Kernel kernel = kernels.get(position).shortened();
            length += Json.encode(kernel).length() + 1;
            if (length > MAX_HEADER_LENGTH) {
                break;
            }
            shown.put(position, kernel);
        }
        List<Integer> rest = slowestFirst.subList(shown.size(), kernels.size());
        double restSeconds = rest.stream()
                .mapToDouble(position -> kernels.get(position).seconds())
                .sum();
        return Json.encode(new ProfileDocument(
                List.copyOf(shown.values()), parts, rest.isEmpty() ? null : new Omitted(rest.size(), restSeconds)));
    }
}
