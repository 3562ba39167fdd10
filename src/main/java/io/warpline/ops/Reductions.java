package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Operations that collapse axes. */
final class Reductions {
    private static final Param<Optional<List<Long>>> AXIS =
            Param.optionalIntegers("axis", "The axes to reduce. With none, all of them, batch axes included.");
    private static final Param<Boolean> KEEPDIMS =
            Param.flag("keepdims", "Whether the reduced axes stay in the result, with length 1.");

    static final Operation SUM = new Operation(
            "sum",
            "Adds up elements over the given axes, or over all of them.",
            List.of("x"),
            List.of(AXIS, KEEPDIMS),
            Operation.RESULT,
            Reductions::sum);

    private Reductions() {}

    private static List<View> sum(PlanBuilder plan, List<View> inputs, Map<String, String> arguments) {
        View x = inputs.getFirst();
        Set<Integer> chosen = chosenAxes(x, AXIS.from(arguments));
        boolean keepdims = KEEPDIMS.from(arguments);
        Shape shape = Shape.of(IntStream.range(0, x.rank())
                .filter(axis -> keepdims || !chosen.contains(axis))
                .mapToLong(axis -> chosen.contains(axis) ? 1 : x.length(axis))
                .toArray());
        DType dtype = switch (x.dtype().kind()) {
            case BOOL, SIGNED -> DType.INT64;
            case UNSIGNED -> DType.UINT64;
            case FLOAT, COMPLEX -> x.dtype();
        };
        if (x.shape().elementCount() == 0) {
            return List.of(plan.zeros(dtype, shape));
        }

        View kept = x.select(IntStream.range(0, x.rank())
                .filter(axis -> !chosen.contains(axis))
                .boxed()
                .toList());
        List<Axis> inMemoryOrder = chosen.stream()
                .map(x::axis)
                .sorted(Comparator.comparingLong(Axis::stride).reversed())
                .toList();
        View result = plan.allocate(dtype, shape);
        plan.add(new Primitive.Reduce(kept, inMemoryOrder, result.value()), result);
        return List.of(result);
    }

    private static Set<Integer> chosenAxes(View x, Optional<List<Long>> given) {
        List<Long> axes =
                given.orElseGet(() -> LongStream.range(0, x.rank()).boxed().toList());
        Set<Integer> chosen = new TreeSet<>();
        // NumPy lets a scalar be reduced over axis 0 or -1.
        if (x.rank() == 0 && (axes.equals(List.of(0L)) || axes.equals(List.of(-1L)))) {
            return chosen;
        }
        for (long axis : axes) {
            if (!chosen.add(Checks.axis(axis, x))) {
                throw Problem.invalid(
                        "The parameter 'axis' names axis %d of the input 'x' twice.", Checks.axis(axis, x));
            }
        }
        return chosen;
    }
}
