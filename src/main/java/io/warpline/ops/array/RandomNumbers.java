package io.warpline.ops.array;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/**
 * Operations that fill a shape with random numbers. Each is a formula of a seed and a position, so it is computed where it is read. Users
 * rely on the values that a seed gives, which {@code docs/reference/random.md} defines.
 */
public final class RandomNumbers {
    /** Where each distribution's streams start, so that no two share a block. */
    private static final double INTEGERS_START = 0;

    private static final double UNIFORM_START = 0x1p62;
    private static final double NORMAL_START = 0x1p63;

    private static final Param<DType> FLOAT_DTYPE =
            Param.dtype("The dtype of the result: float16, float32 or float64.").byDefault("float64");
    private static final Param<DType> INTEGER_DTYPE =
            Param.dtype("The dtype of the result: an integer one, or bool.").byDefault("int64");
    private static final Param<Boolean> ENDPOINT = Param.flag("endpoint", false, "Whether high itself can come up.");

    public static final List<Operation> OPERATIONS = List.of(
            named("random_uniform", "Random numbers from 0 up to, but without, 1. Each seed fills the shape once.")
                    .example("shape=2,3", "int64 1..99")
                    .inputs("seed")
                    .params(Creation.SHAPE, FLOAT_DTYPE)
                    .result(RandomNumbers::uniform),
            named("random_normal", "Normal random numbers, with mean 0 and variance 1. Each seed fills the shape once.")
                    .example("shape=2,3", "int64 1..99")
                    .inputs("seed")
                    .params(Creation.SHAPE, FLOAT_DTYPE)
                    .result(RandomNumbers::normal),
            named(
                            "random_integers",
                            "Random integers from low up to, but without, high. Each seed fills the shape once.")
                    .example("shape=2,3", "int64 1..99, int64 1..3, int64 7..9")
                    .inputs("seed", "low", "high")
                    .readingValues((arguments, _) -> Optional.of(widest(arguments.get(INTEGER_DTYPE))), "low", "high")
                    .params(Creation.SHAPE, INTEGER_DTYPE, ENDPOINT)
                    .result(RandomNumbers::integers));

    private RandomNumbers() {}

    private static Operation.Declaration named(String name, String summary) {
        return Operation.named(name, summary)
                .optionalInputs("stream", "offset")
                .readingValues((_, _) -> Optional.of(DType.UINT64), "seed", "stream", "offset");
    }

    /** As many leading bits as the dtype holds, so that none is rounded up to 1. */
    private static Node uniform(Call call) {
        DType dtype = floatDtype(call);
        int digits = switch (dtype) {
            case FLOAT16 -> 11;
            case FLOAT32 -> 24;
            default -> 53;
        };
        Node bits = bits(call, UNIFORM_START);
        return bits.apply(Operator.SHIFT_RIGHT, bits.number(Long.SIZE - digits))
                .as(dtype.promote(DType.FLOAT32))
                .scaled(Math.scalb(1.0, -digits))
                .as(dtype);
    }

    private static Node normal(Call call) {
        DType dtype = floatDtype(call);
        return bits(call, NORMAL_START)
                .apply(dtype == DType.FLOAT64 ? Operator.DOUBLE_NORMAL : Operator.SINGLE_NORMAL)
                .as(dtype);
    }

    private static Node integers(Call call) {
        DType dtype = call.get(INTEGER_DTYPE);
        if (dtype.isInexact()) {
            throw Problem.invalid("The parameter 'dtype' must be an integer dtype or bool, but is %s.", dtype.label());
        }
        Node bits = bits(call, INTEGERS_START);
        Node low = bound(call, "low", bits.shape());
        Node high = bound(call, "high", bits.shape());
        Node last = call.get(ENDPOINT) ? high : high.minus(high.number(1));
        call.refuseIf(
                isOutside(low, dtype).or(isOutside(last, dtype)),
                "The inputs 'low' and 'high' allow numbers that %s cannot hold.",
                dtype.label());
        // Subtracting 1 from the least number wraps around.
        call.refuseIf(
                low.as(widest(dtype)).greaterThan(last.as(widest(dtype))).or(last.greaterThan(high)),
                "The input 'low' must be %s 'high'.",
                call.get(ENDPOINT) ? "at most" : "less than");

        Node span = last.as(DType.UINT64).minus(low.as(DType.UINT64)).plus(1);
        return bits.apply(Operator.RANDOM_BELOW, positions(call), span)
                .plus(low.as(DType.UINT64))
                .as(dtype);
    }

    private static Node bound(Call call, String name, Shape result) {
        return call.fitting(name, result).as(widest(call.whole(name).dtype()));
    }

    private static Node isOutside(Node bound, DType dtype) {
        Node signed = bound.as(DType.INT64);
        Node changesSign = bound.dtype() == widest(dtype) ? bound.graph().constant(DType.BOOL, 0) : signed.lessThan(0);
        return changesSign.or(signed.as(dtype).as(DType.INT64).notEqualTo(signed));
    }

    private static DType widest(DType integers) {
        return integers == DType.UINT64 ? integers : DType.INT64;
    }

    /** The axes of the seeds, streams and offsets broadcast, and come before those of the shape. */
    private static Node bits(Call call, double start) {
        Shape shape = call.get(Creation.SHAPE);
        Node seed = word(call, "seed");
        Node stream = word(call, "stream");
        Node offset = word(call, "offset");
        Checks.batchOf("seed", seed.shape(), "offset", offset.shape());
        Checks.batchOf("stream", stream.shape(), "offset", offset.shape());
        Checks.batchOf("seed", seed.shape(), "stream", stream.shape());
        stream = stream.isConstant(0) ? stream.number(start) : stream.plus(start);
        return seed.appendAxes(shape.rank()).apply(Operator.PHILOX, stream.appendAxes(shape.rank()), positions(call));
    }

    private static Node positions(Call call) {
        Shape shape = call.get(Creation.SHAPE);
        Node offset = word(call, "offset");
        Node indices = call.graph().iota(shape.elementCount()).reshape(shape).as(DType.UINT64);
        return offset.isConstant(0) ? indices : indices.plus(offset.appendAxes(shape.rank()));
    }

    private static Node word(Call call, String name) {
        return call.optionalInput(name).isPresent()
                ? call.whole(name).as(DType.UINT64)
                : call.graph().constant(DType.UINT64, 0);
    }

    private static DType floatDtype(Call call) {
        DType dtype = call.get(FLOAT_DTYPE);
        if (dtype.kind() != DType.Kind.FLOAT) {
            throw Problem.invalid(
                    "The parameter 'dtype' must be float16, float32 or float64, but is %s.", dtype.label());
        }
        return dtype;
    }
}
