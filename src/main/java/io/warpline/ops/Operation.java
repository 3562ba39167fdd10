package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An operation's one declaration, which feeds validation, planning, {@code /v1/ops}, OpenAPI and the reference. */
public final class Operation extends Routine {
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
        private int @Nullable [] itemRanks;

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

        /** Says that each input is a batch of items of this rank, and that the outputs begin with the batch's axes. */
        Declaration batched(int... ranks) {
            itemRanks = ranks;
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

    private static final String STATUS = "status";

    private final Declaration declared;
    private final Lowering lowering;

    private Operation(Declaration declared, Lowering lowering) {
        this.declared = declared;
        this.lowering = lowering;
    }

    static Declaration named(String name, String summary) {
        return new Declaration(name, summary);
    }

    @Override
    public String name() {
        return declared.name;
    }

    public String summary() {
        return declared.summary;
    }

    @Override
    public List<String> inputs() {
        return declared.inputs;
    }

    /** Whether bare numbers for this input are integers. */
    public boolean holdsIndices(String input) {
        return declared.indexInputs.contains(input);
    }

    @Override
    public List<Param<?>> params() {
        return declared.params;
    }

    @Override
    public List<String> outputs() {
        return declared.outputs;
    }

    @Override
    public String inputNamed(String given) {
        return inputs().contains(given) ? given : Names.match("input of " + name(), given, inputs());
    }

    @Override
    public Optional<DType> bareDtype(String input) {
        return holdsIndices(input) ? Optional.of(DType.INT64) : Optional.empty();
    }

    @Override
    int attachmentCount() {
        return 0;
    }

    @Override
    int stepCount() {
        return 1;
    }

    @Override
    Map<String, Graph.Source> addTo(
            Graph graph, @Nullable String step, Map<String, String> arguments, List<Graph.Source> sources) {
        checkArguments(arguments, step == null);
        int node = graph.add(step, this, arguments, sources);
        Map<String, Graph.Source> made = new LinkedHashMap<>();
        outputs().forEach(name -> made.put(name, new Graph.Output(node, made.size())));
        if (params().contains(ON_ERROR) && ON_ERROR.from(arguments) == OnError.NAN) {
            Graph.Source status = new Graph.Output(node, made.size());
            made.put(STATUS, status);
            graph.report(step == null ? STATUS : step + "." + STATUS, status);
        }
        return made;
    }

    /** Returns the outputs in their order, and then any statuses. */
    List<Expression> lower(Call call) {
        List<Expression> results = lowering.lower(call);
        if (declared.itemRanks != null) {
            call.batches().leading(declared.itemRanks);
        }
        if (!params().contains(ON_ERROR)) {
            return results;
        }
        if (call.get(ON_ERROR) == OnError.RAISE) {
            call.plan().check(results.getLast(), inputs().getFirst());
        }
        List<Expression> outputs = new ArrayList<>(results);
        outputs.add(outputs.removeLast().as(DType.INT32));
        return outputs;
    }
}
