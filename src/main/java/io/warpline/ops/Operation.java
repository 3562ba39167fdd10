package io.warpline.ops;

import io.warpline.problem.Names;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An operation's one declaration, which feeds validation, planning, {@code /v1/ops} and OpenAPI. */
public final class Operation {
    /** Checks an operation's inputs and writes it in terms of primitives. */
    interface Lowering {
        /** Returns the outputs in their declared order, then, if the operation takes {@code on_error}, the statuses. */
        List<View> lower(PlanBuilder plan, List<View> inputs, Map<String, String> arguments);
    }

    enum OnError {
        RAISE,
        NAN
    }

    static final List<String> RESULT = List.of("result");
    static final Param<OnError> ON_ERROR = Param.choice(
            "on_error",
            OnError.RAISE,
            "With raise, a failed item fails the job. With nan, it is NaN, and a last output, status, says why.");

    private final String name;
    private final String summary;
    private final List<String> inputs;
    private final List<Param<?>> params;
    private final List<String> outputs;
    private final Lowering lowering;

    Operation(
            String name,
            String summary,
            List<String> inputs,
            List<Param<?>> params,
            List<String> outputs,
            Lowering lowering) {
        this.name = name;
        this.summary = summary;
        this.inputs = inputs;
        this.params = params;
        this.outputs = outputs;
        this.lowering = lowering;
    }

    public String name() {
        return name;
    }

    public String summary() {
        return summary;
    }

    public List<String> inputs() {
        return inputs;
    }

    public List<Param<?>> params() {
        return params;
    }

    public List<String> outputs() {
        return outputs;
    }

    /** Adds this operation and its outputs to {@code plan}. */
    void lower(PlanBuilder plan, List<View> inputViews, Map<String, String> arguments) {
        List<String> known = Stream.concat(params.stream().map(Param::name), JobOptions.NAMES.stream())
                .toList();
        for (String given : arguments.keySet()) {
            Names.match("parameter of " + name, given, known);
        }
        List<View> results = lowering.lower(plan, inputViews, arguments);
        for (int index = 0; index < outputs.size(); index++) {
            plan.output(outputs.get(index), results.get(index));
        }
        if (params.contains(ON_ERROR)) {
            switch (ON_ERROR.from(arguments)) {
                case RAISE -> plan.check(results.getLast());
                case NAN -> plan.output("status", results.getLast());
            }
        }
    }
}
