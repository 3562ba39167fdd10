package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import io.warpline.graph.Node;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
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
        private List<String> optionalInputs = List.of();
        private int leastFurther = -1;
        private boolean hasFurtherIndices;
        private List<String> measuredInputs = List.of();
        private List<Param<?>> params = List.of();
        private List<String> outputs = List.of("result");
        private boolean hasAnyOutputs;
        private @Nullable Example example;
        List<String> indexInputs = List.of();
        List<String> selectors = List.of();
        final Map<String, BareNumbers.Choice> valueDtypes = new HashMap<>();
        boolean takesAnyWholeNumber;
        boolean hasWeakNumbers;

        private Declaration(String name, String summary) {
            this.name = name;
            this.summary = summary;
        }

        /** Without this, the one input is {@code x}. */
        public Declaration inputs(String... names) {
            inputs = List.of(names);
            return this;
        }

        /** They follow the required ones. */
        public Declaration optionalInputs(String... names) {
            optionalInputs = List.of(names);
            return this;
        }

        /** After the named inputs come {@code least} or more, with {@link ColumnNames}. A name that is taken is passed over. */
        public Declaration furtherInputs(int least) {
            leastFurther = least;
            return this;
        }

        /** After the named inputs come any number of indices. Bare numbers there are int64, and bare truth values are a mask. */
        public Declaration furtherIndices() {
            hasFurtherIndices = true;
            return furtherInputs(0);
        }

        /** Names the inputs of which only the dtype and the shape count, so that the steps that make them need not run. */
        public Declaration measuring(String... names) {
            measuredInputs = List.of(names);
            return this;
        }

        /** Bare numbers in these inputs are read in the chosen dtype, or in its real part's. */
        public Declaration readingValues(BareNumbers.Choice dtype, String... names) {
            Stream.of(names).forEach(input -> valueDtypes.put(input, dtype));
            return this;
        }

        /** Bare numbers follow NumPy's rules with or without {@code integers=numpy}, as an operation on integers needs. */
        public Declaration withWeakNumbers() {
            hasWeakNumbers = true;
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

        /** The lowering decides how many outputs there are. They have {@link ColumnNames}. */
        public Declaration anyOutputs() {
            hasAnyOutputs = true;
            return outputs(ColumnNames.ALL.getFirst());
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
            return new Operation(this, call -> Results.of(call, lowering.lower(call)));
        }

        /** The lowering of an operation with one output, whose items cannot fail. */
        public Operation result(Function<Call, Node> lowering) {
            return lowering(call -> List.of(lowering.apply(call)));
        }

        /** The lowering of an operation whose lengths can depend on the data. This adds the parameter {@code size}. */
        public Operation counted(Function<Call, Counted> lowering) {
            params = Stream.concat(params.stream(), Stream.of(Counted.SIZE)).toList();
            return new Operation(this, call -> lowering.apply(call).results(outputs, call.size()));
        }

        boolean holdsIndices(String input) {
            return indexInputs.contains(input) || (hasFurtherIndices && !inputs.contains(input));
        }
    }

    public static final Param<OnError> ON_ERROR = Param.choice(
            "on_error",
            OnError.RAISE,
            "With raise, a failed item fails the job. With nan, it is NaN, and a last output, status, says why.");

    /** The output that {@code on_error=nan} adds. */
    public static final String STATUS = "status";

    private final Declaration declared;
    private final Function<Call, Results> lowering;
    private final InputNames inputNames;
    private final List<String> inputs;

    private Operation(Declaration declared, Function<Call, Results> lowering) {
        this.declared = declared;
        this.lowering = lowering;
        this.inputNames = new InputNames(
                declared.name,
                Stream.concat(declared.inputs.stream(), declared.optionalInputs.stream())
                        .toList(),
                declared.inputs.size() + Math.max(0, declared.leastFurther),
                declared.leastFurther >= 0);
        this.inputs = inputNames.required();
        var _ = example();
    }

    private Operation(Operation general, List<String> inputs) {
        this.declared = general.declared;
        this.lowering = general.lowering;
        this.inputNames = general.inputNames;
        this.inputs = inputs;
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

    /** The required ones, unless it comes from {@link #taking}. */
    @Override
    public List<String> inputs() {
        return inputs;
    }

    public InputNames inputNames() {
        return inputNames;
    }

    @Override
    public Operation taking(Collection<String> given) {
        return inputNames.all().size() == inputNames.required().size()
                ? this
                : new Operation(this, inputNames.ofCall(given));
    }

    /** This operation with its first {@code count} inputs. */
    public Operation takingFirst(int count) {
        return taking(inputNames.all().subList(0, count));
    }

    @Override
    public String inputAt(int position) {
        return Routine.inputAt(this, position, inputNames.all());
    }

    @Override
    public List<String> inputSpelling() {
        return inputNames.spelling();
    }

    /** Whether bare numbers for this input are integers. */
    public boolean holdsIndices(String input) {
        return declared.holdsIndices(input);
    }

    /** Whether it reads only this input's dtype and shape. */
    public boolean measures(String input) {
        return declared.measuredInputs.contains(input);
    }

    @Override
    public List<Param<?>> params() {
        return declared.params;
    }

    @Override
    public List<String> outputs() {
        return declared.outputs;
    }

    /** Whether more can follow its first output. */
    public boolean hasAnyOutputs() {
        return declared.hasAnyOutputs;
    }

    @Override
    public String inputNamed(String given) {
        return inputNames.match(given);
    }

    @Override
    public Extent extent() {
        return new Extent(1, 0, inputs().size() + outputs().size());
    }

    public Example example() {
        return requireNonNull(declared.example, () -> declared.name + " needs an example");
    }

    /** Throws a {@link Problem} if a parameter is missing or not valid. Names that are no parameters are passed over. */
    public Arguments parse(Map<String, String> texts) {
        return new Arguments(params(), texts);
    }

    /** Whether a call with these parameters has the output {@link #STATUS}. */
    public boolean reportsStatus(Map<String, String> texts) {
        return params().contains(ON_ERROR) && ON_ERROR.from(texts) == OnError.NAN;
    }

    /** Whether it has the output {@link Counted#COUNT}. */
    public boolean reportsCount(Map<String, String> texts) {
        return params().contains(Counted.SIZE) && !Counted.SIZE.isNoneIn(texts);
    }

    /** {@code typed} has the dtype of each input that has one, by name. */
    public BareNumbers bareNumbers(Arguments arguments, Map<String, DType> typed, Integers integers) {
        return new BareNumbers(declared, arguments, typed, integers);
    }

    public Results lower(Call call) {
        return lowering.apply(call);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Operation operation
                        && declared.equals(operation.declared)
                        && inputs.equals(operation.inputs));
    }

    @Override
    public int hashCode() {
        return 31 * name().hashCode() + inputs.size();
    }
}
