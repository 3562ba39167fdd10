package io.warpline.cuda.fusion;

import io.warpline.cuda.codegen.ItemProgram;
import io.warpline.cuda.codegen.KernelWriter;
import io.warpline.cuda.codegen.team.Mapping;
import io.warpline.cuda.codegen.team.SharedMemory;
import io.warpline.graph.Dimension;
import io.warpline.graph.Fusion;
import io.warpline.graph.Node;
import io.warpline.plan.Axis;
import io.warpline.plan.FusedCode;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A fused kernel as a node. Every input begins with the axes of the batch. The op does not hold their lengths, so a part of a job has the
 * same one, and rounds as the whole does.
 *
 * @param span how many positions of the first of those axes one team folds, or 0
 */
record FusedOp(
        FusedCode.Kind kind,
        ItemProgram program,
        List<Output> outputs,
        Mapping mapping,
        long span,
        Estimates estimates,
        List<Integer> origins)
        implements Fusion {
    /**
     * One result.
     *
     * @param shape for one item
     * @param places where each axis of the batch lies in it
     * @param partialAxes how many of those come before its node's own. They are still to be folded.
     */
    record Output(DType dtype, Shape shape, List<Integer> places, int partialAxes) {}

    @Override
    public List<TensorType> types(List<Node> inputs) {
        return typesFor(inputs.getFirst().shape());
    }

    /** {@code batch} begins with the lengths of the batch. */
    List<TensorType> typesFor(Shape batch) {
        List<TensorType> types = new ArrayList<>();
        for (Output output : outputs) {
            Shape shape = output.shape();
            for (int axis = 0; axis < program.batchRank(); axis++) {
                boolean isSpanned = axis == 0 && program.folded().contains(types.size());
                shape = shape.with(output.places().get(axis), Math.ceilDiv(batch.length(axis), isSpanned ? span : 1));
            }
            types.add(new TensorType(output.dtype(), shape));
        }
        return types;
    }

    @Override
    public List<Dimension> dimensions(Node node) {
        List<Integer> places = outputs.getFirst().places();
        return IntStream.range(program.folds() ? 1 : 0, program.batchRank())
                .filter(axis -> outputs.stream()
                        .allMatch(output -> output.places().get(axis).equals(places.get(axis))))
                .mapToObj(
                        axis -> new Dimension(Collections.nCopies(node.inputs().size(), axis), places.get(axis)))
                .toList();
    }

    @Override
    public Primitive primitiveOf(List<View> inputs, List<View> results) {
        // A job's part or a stored input lies otherwise than in the trial, so more may be staged than fits.
        KernelWriter.Written kernel = Stream.of(SharedMemory.Use.AMPLE, SharedMemory.Use.LEAST)
                .flatMap(use -> KernelWriter.write(taskOf(inputs, results), mapping, use).stream())
                .filter(written -> estimates.residentBlocks(written, mapping) > 0)
                .findFirst()
                .orElseThrow();
        double operations = estimates.costOf(kernel, mapping, span).instructions() * mapping.threads();
        FusedCode code = new FusedCode(
                kind,
                kernel.source().apply(estimates.residentBlocks(kernel, mapping)),
                mapping.threads(),
                mapping.items(),
                kernel.sharedBytes(),
                operations);
        return new Primitive.Fused(code, kernel.nest(), kernel.arrays(), kernel.numbers());
    }

    KernelWriter.Task taskOf(List<View> inputs, List<View> results) {
        List<View> arranged = new ArrayList<>();
        for (View result : results) {
            Output output = outputs.get(arranged.size());
            List<Axis> axes =
                    new ArrayList<>(output.places().stream().map(result::axis).toList());
            for (int axis = output.partialAxes(); axis < result.rank(); axis++) {
                axes.add(new Axis(output.shape().length(axis), result.axis(axis).stride()));
            }
            arranged.add(new View(result.buffer(), result.origin(), axes));
        }
        return new KernelWriter.Task(program, inputs, arranged, span);
    }

    @Override
    public String toString() {
        return "fused " + kind;
    }
}
