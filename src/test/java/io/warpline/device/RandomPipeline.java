package io.warpline.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.ops.Integers;
import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.Literal;
import io.warpline.pipeline.Pipeline;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.PlainBackend;
import io.warpline.testing.Programs;
import io.warpline.testing.Tensors;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A pipeline of random steps, with views, broadcasts, reductions, and values that several steps read or none does. Its inputs are small
 * whole numbers, so the steps that others read are exact in any order. Each of its last steps rounds, and only the output reads it.
 */
final class RandomPipeline {
    private static final List<String> EXACT = List.of(
            "add",
            "add",
            "subtract",
            "multiply",
            "maximum",
            "greater",
            "where",
            "abs",
            "negative",
            "astype",
            "permute_dims",
            "matrix_transpose",
            "slice",
            "slice",
            "expand_dims",
            "reshape",
            "reshape",
            "frame",
            "diagonal",
            "concat",
            "fftshift",
            "sum",
            "max",
            "argmax",
            "cumulative_sum",
            "take",
            "matmul");
    private static final List<String> ROUNDING =
            List.of("mean", "logsumexp", "vector_norm", "fft", "irfft", "dct", "exp", "divide", "pinv");
    private static final int EXACT_STEPS = 24;
    private static final int ROUNDING_STEPS = 2;
    private static final int MAX_ELEMENTS = 2000;

    private final Random random;
    private final Planner planner = new Planner(PlainBackend.CAPABILITIES);
    private final List<Tensor> inputs;
    private final List<PipelineDefinition.Step> steps = new ArrayList<>();
    private final Map<String, Shape> shapes = new LinkedHashMap<>();
    private final List<String> outputs = new ArrayList<>();
    private final int exactOutputs;

    RandomPipeline(long seed) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        long batch = random.nextInt(5, 8);
        long side = random.nextInt(2, 5);
        inputs = Stream.of(Shape.of(batch, side, 4), Shape.of(4), Shape.of(batch, 1, 1), Shape.of(4, side))
                .map(shape -> tensor(new TensorType(DType.FLOAT64, shape, random.nextInt(4) == 0)))
                .toList();
        inputs.forEach(input -> shapes.put("x" + shapes.size(), input.type().shape()));
        while (steps.size() < EXACT_STEPS) {
            tryStep(pick(EXACT)).ifPresent(shape -> shapes.put(steps.getLast().id(), shape));
        }
        outputs.addAll(List.of(steps.getLast().id(), value(), value()));
        exactOutputs = outputs.size();
        while (steps.size() < EXACT_STEPS + ROUNDING_STEPS) {
            tryStep(pick(ROUNDING)).ifPresent(_ -> outputs.add(steps.getLast().id()));
        }
    }

    List<Tensor> inputs() {
        return inputs;
    }

    /** Of the same types. */
    List<Tensor> otherInputs() {
        return inputs.stream().map(input -> tensor(input.type())).toList();
    }

    /** How many of the outputs, at their start, involve no rounding. */
    int exactOutputs() {
        return exactOutputs;
    }

    /** It has the parameter {@code gain}. */
    Pipeline pipeline() {
        return Programs.link(
                new PipelineDefinition(
                        "random",
                        "",
                        IntStream.range(0, inputs.size())
                                .mapToObj(index -> new PipelineDefinition.Input("x" + index, null, null))
                                .toList(),
                        Map.of("gain", "2"),
                        List.copyOf(steps),
                        IntStream.range(0, outputs.size())
                                .mapToObj(index -> new PipelineDefinition.Output("y" + index, outputs.get(index)))
                                .toList(),
                        0,
                        Integers.GUARDED),
                steps.stream().<Routine>map(step -> Catalogue.find(step.op())).toList());
    }

    /** Adds a step unless it is not valid, or its result is empty or large. */
    private Optional<Shape> tryStep(String op) {
        Operation operation = Catalogue.find(op);
        Map<String, PipelineDefinition.Argument> sources = new LinkedHashMap<>();
        String first = value();
        for (String name : operation.inputs()) {
            boolean isNumber = operation.holdsIndices(name) || op.equals("divide") || random.nextInt(4) == 0;
            sources.put(
                    name,
                    sources.isEmpty()
                            ? new PipelineDefinition.Reference(first)
                            : isNumber
                                    ? number(operation.holdsIndices(name))
                                    : new PipelineDefinition.Reference(value()));
        }
        steps.add(new PipelineDefinition.Step(
                "s" + steps.size(), op, sources, false, Tensors.arguments(paramsOf(op, shapes.get(first)))));
        try {
            TensorType type = planner.explain(pipeline(), Map.of(), LaneRig.typesOf(inputs, -1))
                    .steps()
                    .getLast()
                    .outputs()
                    .firstEntry()
                    .getValue();
            if (type.shape().elementCount() > 0 && type.shape().elementCount() <= MAX_ELEMENTS) {
                return Optional.of(type.shape());
            }
        } catch (Problem refused) {
            assertThat(refused.code()).isEqualTo(Code.INVALID_ARGUMENT);
        }
        steps.removeLast();
        return Optional.empty();
    }

    /** The first axis is mostly left alone, so that most pipelines can be split. */
    private String paramsOf(String op, Shape shape) {
        int rank = Math.max(1, shape.rank());
        int axis = rank == 1 || random.nextInt(8) == 0 ? 0 : random.nextInt(1, rank);
        return switch (op) {
            case "astype" -> "dtype=" + pick(List.of("float64", "int64"));
            case "permute_dims" ->
                "axes="
                        + IntStream.range(0, rank)
                                .mapToObj(place -> "" + (place + axis) % rank)
                                .collect(Collectors.joining(","));
            case "slice" ->
                "axis=%d start=%s step=%d"
                        .formatted(axis, pick(List.of("none", "1", "-2")), pick(List.of(1, 1, 2, -1)));
            case "reshape" ->
                "shape="
                        + (shape.rank() == 0
                                ? "1"
                                : pick(List.of(
                                        shape.length(0) + ",-1",
                                        shape.length(0) + ",-1,2",
                                        "-1," + shape.length(-1),
                                        "-1")));
            case "frame" -> "size=2 hop=" + random.nextInt(1, 3);
            case "fftshift" -> "axes=" + axis;
            case "sum", "max", "argmax", "mean", "logsumexp", "vector_norm" ->
                "axis=%d keepdims=%b".formatted(random.nextInt(rank), random.nextBoolean());
            case "expand_dims", "concat", "cumulative_sum", "take", "dct" -> "axis=" + axis;
            case "fft", "irfft" -> "axis=%d n=%d".formatted(axis, pick(List.of(6, 37, 128)));
            case "pinv" -> "rtol=1e-6";
            default -> "";
        };
    }

    private PipelineDefinition.Argument number(boolean isIndex) {
        return !isIndex && random.nextBoolean()
                ? new PipelineDefinition.Reference("$gain")
                : new PipelineDefinition.Scalar(Literal.parse(isIndex ? "-1" : pick(List.of("2", "3", "-1.0"))));
    }

    /** Mostly a recent one, so that chains are long. */
    private String value() {
        List<String> names = List.copyOf(shapes.keySet());
        return pick(random.nextInt(3) == 0 ? names : names.subList(names.size() - 3, names.size()));
    }

    private Tensor tensor(TensorType type) {
        return new Tensor(
                type,
                Tensors.of(
                                type.dtype(),
                                type.shape().toString(),
                                random.ints(type.shape().elementCount(), -4, 5)
                                        .asDoubleStream()
                                        .toArray())
                        .data());
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
