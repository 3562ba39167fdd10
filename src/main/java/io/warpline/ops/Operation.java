package io.warpline.ops;

import io.warpline.problem.Names;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** An operation's one declaration, which feeds validation, planning, {@code /v1/ops}, OpenAPI and the reference. */
public final class Operation {
    /** Checks an operation's inputs and writes it in terms of primitives. */
    interface Lowering {
        /** Returns the outputs in their declared order, then, if the operation takes {@code on_error}, the statuses. */
        List<Expression> lower(Call call);
    }

    enum OnError {
        RAISE,
        NAN
    }

    /** An operation whose lowering is still to come. */
    static final class Declaration {
        private final String name;
        private final String summary;
        private List<String> inputs = List.of("x");
        private List<String> indexInputs = List.of();
        private List<Param<?>> params = List.of();
        private List<String> outputs = List.of("result");

        private Declaration(String name, String summary) {
            this.name = name;
            this.summary = summary;
        }

        /** Without this, the one input is {@code x}. */
        Declaration inputs(String... names) {
            inputs = List.of(names);
            return this;
        }

        /** Names the inputs that hold indices. */
        Declaration indices(String... names) {
            indexInputs = List.of(names);
            return this;
        }

        Declaration params(Param<?>... declared) {
            params = List.of(declared);
            return this;
        }

        /** Without this, the one output is {@code result}. */
        Declaration outputs(String... names) {
            outputs = List.of(names);
            return this;
        }

        Operation lowering(Lowering lowering) {
            return new Operation(this, lowering);
        }

        /** The lowering of an operation with one output, whose items cannot fail. */
        Operation result(Function<Call, Expression> lowering) {
            return lowering(call -> List.of(lowering.apply(call)));
        }
    }

    static final Param<OnError> ON_ERROR = Param.choice(
            "on_error",
            OnError.RAISE,
            "With raise, a failed item fails the job. With nan, it is NaN, and a last output, status, says why.");

    private final Declaration declared;
    private final Lowering lowering;

    private Operation(Declaration declared, Lowering lowering) {
        this.declared = declared;
        this.lowering = lowering;
    }

    static Declaration named(String name, String summary) {
        return new Declaration(name, summary);
    }

    public String name() {
        return declared.name;
    }

    public String summary() {
        return declared.summary;
    }

    public List<String> inputs() {
        return declared.inputs;
    }

    /** Whether bare numbers for this input are integers. */
    public boolean holdsIndices(String input) {
        return declared.indexInputs.contains(input);
    }

    public List<Param<?>> params() {
        return declared.params;
    }

    public List<String> outputs() {
        return declared.outputs;
    }

    /** Adds this operation and its outputs to {@code plan}. */
    void lower(PlanBuilder plan, List<View> inputViews, Map<String, String> arguments) {
        List<String> known = Stream.concat(params().stream().map(Param::name), JobOptions.NAMES.stream())
                .toList();
        for (String given : arguments.keySet()) {
            Names.match("parameter of " + name(), given, known);
        }
        // A lowering may not need every parameter, but a bad value is refused all the same.
        params().forEach(param -> param.from(arguments));
        List<Expression> results = lowering.lower(new Call(this, plan, inputViews, arguments));
        for (int index = 0; index < outputs().size(); index++) {
            plan.output(outputs().get(index), results.get(index));
        }
        if (params().contains(ON_ERROR)) {
            switch (ON_ERROR.from(arguments)) {
                case RAISE -> plan.check(results.getLast(), inputs().getFirst());
                case NAN -> plan.output("status", results.getLast());
            }
        }
    }
}
