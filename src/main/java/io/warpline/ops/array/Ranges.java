package io.warpline.ops.array;

import io.warpline.expand.Transforms;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/** Operations that make evenly spaced numbers. Each element follows from its own index, so they take no memory. */
public final class Ranges {
    private static final Param<Optional<Progression.Bound>> START = Param.of(
                    "start",
                    "number",
                    "The first number. With none, 0. Without stop, it is taken for that, as in NumPy.",
                    Progression.Bound::parse)
            .optional();
    private static final Param<Optional<Progression.Bound>> STOP = Param.of(
                    "stop", "number", "The number to stop before.", Progression.Bound::parse)
            .optional();
    private static final Param<Progression.Bound> STEP = Param.of(
                    "step", "number", "From one number to the next.", Progression.Bound::parse)
            .byDefault("1");
    private static final Param<Optional<DType>> RANGE_DTYPE = Param.dtype(
                    "The dtype of the result. With none, int64 if start, stop and step are written as whole numbers, and otherwise float64.")
            .optional();
    private static final Param<Long> NUM =
            Param.integer("num", "How many numbers.").byDefault("50");
    private static final Param<Boolean> ENDPOINT = Param.flag("endpoint", true, "Whether stop is the last number.");
    private static final Param<Optional<DType>> SPACED_DTYPE = Param.dtype(
                    "The dtype of the result. With none, that of start and stop, or float64 for integers.")
            .optional();
    private static final Param<Long> N = Param.integer("n", "The number of samples.");
    private static final Param<Double> D =
            Param.number("d", "From one sample to the next.").byDefault("1");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("arange", "The numbers from start up to, but without, stop.")
                    .example("start=2 stop=11 step=3", "none")
                    .inputs()
                    .params(START, STOP, STEP, RANGE_DTYPE)
                    .result(Ranges::arange),
            Operation.named("linspace", "Evenly spaced numbers from start to stop, along a new first axis.")
                    .example("num=5", "3, 3")
                    .inputs("start", "stop")
                    // NumPy computes in double precision, and rounds only the result.
                    .readingValues(
                            (arguments, _) -> arguments.get(SPACED_DTYPE).map(_ -> DType.FLOAT64), "start", "stop")
                    .params(NUM, ENDPOINT, SPACED_DTYPE)
                    .result(Ranges::linspace),
            Operation.named("fftfreq", "The frequency of each bin of fft.")
                    .example("n=8 d=0.1", "none")
                    .inputs()
                    .params(N, D, Creation.DTYPE)
                    .result(call -> frequencies(call, false)),
            Operation.named("rfftfreq", "The frequency of each bin of rfft.")
                    .example("n=8 d=0.1", "none")
                    .inputs()
                    .params(N, D, Creation.DTYPE)
                    .result(call -> frequencies(call, true)));

    private Ranges() {}

    private static Node arange(Call call) {
        Progression.Bound stop = call.get(STOP)
                .or(() -> call.get(START))
                .orElseThrow(() -> Problem.invalid("The parameter 'stop' is missing. %s", STOP.description()));
        Progression.Bound start =
                call.get(START).filter(_ -> call.get(STOP).isPresent()).orElse(Progression.Bound.ZERO);
        return new Progression(start, stop, call.get(STEP)).in(call.graph(), call.get(RANGE_DTYPE));
    }

    private static Node linspace(Call call) {
        call.requireBroadcast();
        long count = Checks.within("num", call.get(NUM), 0, Shape.MAX_ELEMENTS);
        DType given = ResultTypes.inexact(
                call.input("start").dtype().promote(call.input("stop").dtype()));
        DType dtype = call.get(SPACED_DTYPE).orElse(given);
        Node start = call.input("start").as(given).wide();
        Node stop = call.input("stop").as(given).wide();
        Node numbers = given.isComplex() && dtype.isComplex()
                ? spaced(start.real(), stop.real(), count, call.get(ENDPOINT))
                        .withImaginary(spaced(start.imaginary(), stop.imaginary(), count, call.get(ENDPOINT)))
                : spaced(start.real(), stop.real(), count, call.get(ENDPOINT));
        return (dtype.isInexact() || dtype == DType.BOOL ? numbers : numbers.apply(Operator.FLOOR)).as(dtype);
    }

    /** Rounds as NumPy does, which multiplies first where the step is too small to hold. */
    private static Node spaced(Node start, Node stop, long count, boolean endsAtStop) {
        Node span = stop.minus(start);
        Node index = start.graph().iota(count).appendAxes(span.rank()).as(DType.FLOAT64);
        Node gaps = span.number((double) Math.max(1, endsAtStop ? count - 1 : count));
        Node step = span.dividedBy(gaps);
        Node numbers = step.equalTo(0)
                .choose(index.dividedBy(gaps).times(span), index.times(step))
                .plus(start);
        return endsAtStop && count > 1 ? index.equalTo(gaps).choose(stop, numbers) : numbers;
    }

    private static Node frequencies(Call call, boolean ofReal) {
        long n = Checks.within("n", call.get(N), 1, Shape.MAX_ELEMENTS);
        DType dtype = call.get(Creation.DTYPE);
        if (call.get(D) == 0) {
            throw Problem.invalid("The parameter 'd' cannot be 0.");
        }
        if (dtype.kind() != DType.Kind.FLOAT) {
            throw Problem.invalid("The parameter 'dtype' must be a real floating-point one, but is %s.", dtype.label());
        }
        return Transforms.frequencies(call.graph(), n, ofReal, call.get(D)).as(dtype);
    }
}
