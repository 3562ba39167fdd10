package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A job as built-in operations in order, with its pipelines written out and every reference resolved. */
final class Graph {
    /** Where a tensor comes from. */
    sealed interface Source {}

    /** One of the job's inputs or attachments. */
    record Input(int position) implements Source {}

    record Output(int node, int index) implements Source {}

    /** A bare number in a step. */
    record Scalar(double value) implements Source {}

    /** What a pipeline has declared of an input. */
    record Demand(@Nullable String step, PipelineDefinition.Input declared, Source source) {}

    /**
     * One use of an operation.
     *
     * @param demands to be met before it
     */
    record Node(
            @Nullable String step,
            Operation operation,
            Map<String, String> arguments,
            List<Source> sources,
            List<Demand> demands) {}

    record Result(String name, Source source, boolean isStatus) {}

    private final List<Node> nodes = new ArrayList<>();
    private final List<Result> results = new ArrayList<>();
    private final List<Demand> pending = new ArrayList<>();

    /** Throws a {@link Problem} if a parameter or a reference is not valid. */
    Graph(Routine routine, Map<String, String> arguments) {
        List<Source> inputs = IntStream.range(0, routine.inputs().size() + routine.attachmentCount())
                .<Source>mapToObj(Input::new)
                .toList();
        Map<String, Source> made = routine.addTo(this, null, arguments, inputs);
        results.addAll(
                0,
                routine.outputs().stream()
                        .map(name -> new Result(name, requireNonNull(made.get(name)), false))
                        .toList());
    }

    List<Node> nodes() {
        return nodes;
    }

    /** The outputs, then the statuses. */
    List<Result> results() {
        return results;
    }

    /** Returns the new node's number. */
    int add(@Nullable String step, Operation operation, Map<String, String> arguments, List<Source> sources) {
        nodes.add(new Node(step, operation, arguments, sources, List.copyOf(pending)));
        pending.clear();
        return nodes.size() - 1;
    }

    void demand(Demand demand) {
        pending.add(demand);
    }

    /** Makes a step's status an output of the job, so that no failure is hidden. */
    void report(String name, Source status) {
        results.add(new Result(name, status, true));
    }
}
