package io.warpline.testing;

import io.warpline.compiler.Planner;
import io.warpline.ops.Example.Input;
import io.warpline.ops.Example.Range;
import io.warpline.ops.Operation;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.plan.Plan;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The example of an operation's declaration, or a line of the {@link ExampleFiles}. */
public record Example(Operation operation, String params, List<Input> declared) {
    public Example {
        operation = operation.takingFirst(declared.size());
    }

    public List<Shape> shapes() {
        return declared.stream().map(Input::shape).toList();
    }

    public static List<Example> all() {
        Stream<Example> declared = Catalogue.OPERATIONS.stream()
                .map(operation -> new Example(
                        operation,
                        operation.example().params(),
                        operation.example().inputs()));
        return Stream.concat(declared, ExampleFiles.jobs().map(Example::parse)).toList();
    }

    /** Those of the operations that the pattern {@code -Dwarpline.op} matches, or else all. */
    public static List<Example> chosen() {
        String op = System.getProperty("warpline.op");
        return all().stream()
                .filter(example -> op == null || example.operation.name().matches(op))
                .toList();
    }

    public static Example parse(String line) {
        String[] fields = line.split("\\|", -1);
        return new Example(
                Catalogue.find(fields[0].strip()),
                fields[1].strip(),
                io.warpline.ops.Example.of("", fields[2]).inputs());
    }

    /** With {@code on_error=nan} where it applies, so that a failed item shows in the outputs. */
    public String arguments() {
        return operation.params().stream().anyMatch(param -> param.name().equals("on_error"))
                ? params + " on_error=nan"
                : params;
    }

    public boolean mayStayWhole() {
        return ExampleFiles.mayStayWhole(operation);
    }

    /** Those of the dtypes that the operation is meant to take. */
    public List<DType> takenOf(List<DType> dtypes) {
        return dtypes.stream()
                .filter(dtype -> !ExampleFiles.refusedBy(operation).contains(dtype))
                .toList();
    }

    /** Empty if the operation is meant to refuse this dtype. It fails the test if planning does otherwise. */
    public Optional<Plan> plan(Planner planner, DType dtype) {
        List<TensorType> types = IntStream.range(0, declared.size())
                .mapToObj(index -> new TensorType(
                        dtypeOf(index, dtype), declared.get(index).shape()))
                .toList();
        Supplier<Plan> planning = () -> planner.plan(
                        operation,
                        Tensors.arguments(arguments()),
                        types.stream().map(InputType::sent).toList())
                .plan();
        if (ExampleFiles.refusedBy(operation).contains(dtype)) {
            Problems.assertProblem(planning::get, Code.INVALID_ARGUMENT);
            return Optional.empty();
        }
        try {
            return Optional.of(planning.get());
        } catch (Problem refused) {
            throw new AssertionError(
                    "%s is refused in %s, which its file of examples does not list".formatted(this, dtype.label()),
                    refused);
        }
    }

    public List<Tensor> inputs(Random random, DType dtype) {
        return IntStream.range(0, declared.size())
                .mapToObj(index -> input(random, dtypeOf(index, dtype), operation.inputAt(index), declared.get(index)))
                .toList();
    }

    @Override
    public String toString() {
        return operation.name() + " " + params + " " + shapes();
    }

    private DType dtypeOf(int index, DType usual) {
        return Objects.requireNonNullElse(
                declared.get(index).dtype(), operation.holdsIndices(operation.inputAt(index)) ? DType.INT64 : usual);
    }

    private Tensor input(Random random, DType dtype, String name, Input input) {
        Shape shape = input.shape();
        if (input.range() != null || input.isSorted()) {
            Range range = Objects.requireNonNullElse(input.range(), new Range(0, 9));
            double[] values = random.longs(shape.elementCount(), range.least(), range.most() + 1)
                    .asDoubleStream()
                    .toArray();
            int row = shape.rank() == 0 ? 1 : (int) shape.length(-1);
            for (int first = 0; input.isSorted() && first < values.length; first += row) {
                Arrays.sort(values, first, first + row);
            }
            return Tensors.of(dtype, shape.toString(), values);
        }
        if (operation.holdsIndices(name) && dtype != DType.BOOL) {
            Shape indexed = declared.getFirst().shape();
            long bound =
                    indexed.length(Integer.parseInt(Tensors.arguments(params).getOrDefault("axis", "-1")));
            DoubleStream indices = random.longs(shape.elementCount(), 0, bound).asDoubleStream();
            return Tensors.of(dtype, shape.toString(), (name.equals("offsets") ? indices.sorted() : indices).toArray());
        }
        Tensor tensor = Tensors.random(random, dtype, shape);
        if (List.of("a", "lu").contains(name) && shape.rank() >= 2) {
            spreadDiagonal(tensor);
        }
        return tensor;
    }

    /** Makes each matrix definite, with eigenvalues and singular values far enough apart to fix their vectors. */
    static void spreadDiagonal(Tensor matrices) {
        long rows = matrices.type().shape().length(-2);
        long columns = matrices.type().shape().length(-1);
        for (long first = 0; first < matrices.type().shape().elementCount(); first += rows * columns) {
            for (long step = 0; step < Math.min(rows, columns); step++) {
                Elements.put(
                        matrices.data(),
                        matrices.type().dtype(),
                        first + step * (columns + 1),
                        10.0 * (double) (step + 1),
                        0);
            }
        }
    }
}
