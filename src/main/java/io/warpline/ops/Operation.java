package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import io.warpline.plan.Failure;
import io.warpline.plan.ItemStatus;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Digits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An operation's one declaration, which feeds validation, planning, {@code /v1/ops}, OpenAPI and the reference. */
public final class Operation implements Routine {
    /** Checks an operation's inputs and builds its nodes. */
    public interface Lowering {
        /** Returns the outputs in their declared order, then, if the operation takes {@code on_error}, the statuses. */
        List<Node> lower(Call call);
    }

    public enum OnError {
        RAISE,
        NAN
    }

    /** An operation whose lowering is still to come. */
    public static final class Declaration {
        private final String name;
        private final String summary;
        private List<String> inputs = List.of("x");
        private List<String> indexInputs = List.of();
        private List<Param<?>> params = List.of();
        private List<String> outputs = List.of("result");
        private List<String> selectors = List.of();
        private boolean takesAnyWholeNumber;
        private @Nullable Example example;

        private Declaration(String name, String summary) {
            this.name = name;
            this.summary = summary;
        }

        /** Without this, the one input is {@code x}. */
        public Declaration inputs(String... names) {
            inputs = List.of(names);
            return this;
        }

        /** Names the inputs that hold indices. */
        public Declaration indices(String... names) {
            indexInputs = List.of(names);
            return this;
        }

        public Declaration params(Param<?>... declared) {
            params = List.of(declared);
            return this;
        }

        /** Without this, the one output is {@code result}. */
        public Declaration outputs(String... names) {
            outputs = List.of(names);
            return this;
        }

        /** Names an input that only chooses among the others, so that its integers do not make bare numbers integers. */
        public Declaration selectedBy(String name) {
            selectors = List.of(name);
            return this;
        }

        /** Says that the result is no integer, so a bare number need not fit the dtype of the integers beside it. */
        public Declaration takingAnyWholeNumber() {
            takesAnyWholeNumber = true;
            return this;
        }

        /** See {@link Example#of}. */
        public Declaration example(String params, String shapes) {
            example = Example.of(params, shapes);
            return this;
        }

        public Operation lowering(Lowering lowering) {
            return new Operation(this, lowering);
        }

        /** The lowering of an operation with one output, whose items cannot fail. */
        public Operation result(Function<Call, Node> lowering) {
            return lowering(call -> List.of(lowering.apply(call)));
        }
    }

    public static final Param<OnError> ON_ERROR = Param.choice(
            "on_error",
            OnError.RAISE,
            "With raise, a failed item fails the job. With nan, it is NaN, and a last output, status, says why.");

    /** The output that {@code on_error=nan} adds. */
    public static final String STATUS = "status";

    private final Declaration declared;
    private final Lowering lowering;
    private final Example example;

    private Operation(Declaration declared, Lowering lowering) {
        this.declared = declared;
        this.lowering = lowering;
        this.example = requireNonNull(declared.example, declared.name + " needs an example");
    }

    public static Declaration named(String name, String summary) {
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
    public Extent extent() {
        return new Extent(1, 0, inputs().size() + outputs().size());
    }

    public Example example() {
        return example;
    }

    /** Throws a {@link Problem} if a parameter is missing or not valid. Names that are no parameters are passed over. */
    public Arguments parse(Map<String, String> texts) {
        return new Arguments(params(), texts);
    }

    /** Whether a call has the output {@link #STATUS}. */
    public boolean reportsStatus(Arguments arguments) {
        return params().contains(ON_ERROR) && arguments.get(ON_ERROR) == OnError.NAN;
    }

    /**
     * The dtype of bare numbers in one input. They take the precision of the floating-point inputs beside them, so that they never widen
     * a job. Whole ones take the dtype of 64-bit integers, which no float holds.
     *
     * @param typed the dtype of each input that has one, by name
     */
    public DType bareDtype(String input, Digits digits, Map<String, DType> typed) {
        if (holdsIndices(input)) {
            return DType.INT64;
        }
        DType floating = null;
        DType whole = null;
        for (Map.Entry<String, DType> beside : typed.entrySet()) {
            DType dtype = beside.getValue().realPart();
            if (dtype.isInexact()) {
                floating = floating == null ? dtype : floating.promote(dtype);
            } else if (dtype.sizeBytes() == Long.BYTES
                    && !holdsIndices(beside.getKey())
                    && !declared.selectors.contains(beside.getKey())) {
                whole = dtype;
            }
        }
        if (floating != null || whole == null || !digits.areWhole() || declared.selectors.contains(input)) {
            return Objects.requireNonNullElse(floating, DType.FLOAT64);
        }
        if (!declared.takesAnyWholeNumber || (digits.fitSigned() && digits.fitUnsigned())) {
            return whole;
        }
        return digits.fitSigned() ? DType.INT64 : digits.fitUnsigned() ? DType.UINT64 : DType.FLOAT64;
    }

    /** Returns the outputs in their order, and then the statuses if it reports them. */
    public List<Node> lower(Call call) {
        List<Node> results = new ArrayList<>(lowering.lower(call));
        if (params().contains(ON_ERROR)) {
            Node statuses = results.removeLast();
            if (reportsStatus(call.arguments())) {
                results.add(statuses.as(DType.INT32));
            } else if (!statuses.base().isConstant(ItemStatus.OK)) {
                call.checks().accept(new Graph.Check(statuses, new Failure.OfItems(inputs().getFirst())));
            }
        }
        return results;
    }
}
