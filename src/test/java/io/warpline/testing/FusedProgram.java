package io.warpline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.compiler.Planner;
import io.warpline.pipeline.InputType;
import io.warpline.pipeline.Pipeline;
import io.warpline.plan.Plan;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * A program of {@code examples/fusions.txt}, in the notation of {@link Programs}.
 *
 * @param kernels the kinds of those that an H100 runs for a large batch
 * @param shapes in which N is the length of the batch. The matrices of one that begins with {@code definite} are.
 */
public record FusedProgram(String name, List<String> kernels, List<String> shapes, String steps) {
    private static final long LARGE_BATCH = 500_000;

    public static List<FusedProgram> all() {
        try {
            return Stream.of(IOUtils.resourceToString("/examples/fusions.txt", UTF_8)
                            .split("\n\n", -1))
                    .filter(text -> !text.startsWith("#"))
                    .map(text -> {
                        String[] head = StringUtils.substringBefore(text, "\n").split(" \\| ", -1);
                        return new FusedProgram(
                                head[0],
                                List.of(head[1].split(" ", -1)),
                                List.of(head[2].split(", ", -1)),
                                StringUtils.substringAfter(text, "\n"));
                    })
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Pipeline pipeline() {
        return Programs.parse(steps, shapes.size());
    }

    /** For a large batch. */
    public Plan plan(Planner planner, DType dtype) {
        return plan(planner, dtype, LARGE_BATCH);
    }

    public Plan plan(Planner planner, DType dtype, long batch) {
        List<InputType> types = shapes.stream()
                .map(shape -> InputType.sent(new TensorType(dtype, shapeOf(shape, batch))))
                .toList();
        return planner.plan(pipeline(), Map.of(), types).plan();
    }

    public List<Tensor> inputs(Random random, DType dtype, long batch) {
        return shapes.stream()
                .map(shape -> {
                    Tensor tensor = Tensors.random(random, dtype, shapeOf(shape, batch));
                    if (shape.startsWith("definite")) {
                        Example.spreadDiagonal(tensor);
                    }
                    return tensor;
                })
                .toList();
    }

    @Override
    public String toString() {
        return name;
    }

    private static Shape shapeOf(String shape, long batch) {
        return Tensors.shape(shape.replace("N", Long.toString(batch)));
    }
}
