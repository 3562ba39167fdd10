package io.warpline.ops.linalg;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.ColumnNames;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Sums of products in Einstein's notation, as products of two factors at a time. */
final class Einsum {
    /** As in NumPy. The time to choose an order grows with the cube of their number. */
    private static final int MAX_OPERANDS = 64;

    private static final Param<Subscripts> SUBSCRIPTS = Param.of(
            "subscripts",
            "text",
            "A letter for each axis of each input and of the result, as in ij,jk->ik. Three dots stand for any other axes.",
            Subscripts::parse);

    static final Operation OPERATION = Operation.named(
                    "einsum", "Multiplies the inputs, and sums over the axes whose letters the result lacks.")
            .example("subscripts=bij,jk,k->bi", "2 3 4, 4 5, 5")
            .inputs()
            .furtherInputs(1)
            .params(SUBSCRIPTS)
            .result(Einsum::lower);

    private Einsum() {}

    private static Node lower(Call call) {
        List<Node> operands = call.inputs();
        if (operands.size() > MAX_OPERANDS) {
            throw Problem.tooLarge("einsum takes up to %d inputs, but has %d.", MAX_OPERANDS, operands.size());
        }
        List<List<Integer>> labels = call.get(SUBSCRIPTS).labelsOf(operands);
        List<Integer> result = call.get(SUBSCRIPTS).labelsOfResult(labels);
        Map<Integer, Long> lengths = lengthsOf(operands, labels);
        DType dtype = dtypeOf(call);
        if (lengths.containsValue(0L)) {
            Shape shape = Shape.of(result.stream()
                    .mapToLong(label -> lengths.getOrDefault(label, 1L))
                    .toArray());
            return call.graph().zeros(new TensorType(dtype, shape));
        }
        DType working = dtype == DType.FLOAT16 ? DType.FLOAT32 : dtype;
        List<Labelled> given = IntStream.range(0, operands.size())
                .mapToObj(place -> Labelled.of(operands.get(place).as(working), labels.get(place)))
                .toList();
        List<Labelled> factors = given.stream()
                .map(factor -> factor.keeping(label -> result.contains(label) || isShared(label, given), working))
                .toList();
        return product(factors, result, lengths).arranged(result).as(dtype);
    }

    private static boolean isShared(int label, List<Labelled> factors) {
        return factors.stream()
                        .filter(factor -> factor.labels().contains(label))
                        .count()
                > 1;
    }

    private static Labelled product(List<Labelled> factors, List<Integer> result, Map<Integer, Long> lengths) {
        ContractionOrder order = new ContractionOrder(lengths, Set.copyOf(result));
        // The factor with the result's earlier axes goes on the left, so the last product seldom needs transposing.
        Comparator<Labelled> byPlaceInResult = Comparator.comparingInt(factor ->
                factor.labels().stream().mapToInt(result::indexOf).max().orElse(-1));
        while (factors.size() > 1) {
            ContractionOrder.Pair pair = order.next(
                    factors.stream().map(factor -> Set.copyOf(factor.labels())).toList());
            Labelled a = factors.get(pair.first());
            Labelled b = factors.get(pair.second());
            factors = pair.replaceIn(
                    factors, byPlaceInResult.compare(a, b) <= 0 ? a.times(b, pair.kept()) : b.times(a, pair.kept()));
        }
        return factors.getFirst();
    }

    /** Unless the job wants NumPy's integers, they are treated as by a sum if there is one input, and otherwise as by a product. */
    private static DType dtypeOf(Call call) {
        DType dtype = Node.jointDtype(call.inputs());
        if (call.hasNumpyIntegers() || dtype == DType.BOOL) {
            return dtype;
        }
        return call.inputs().size() == 1 ? ResultTypes.sum(dtype) : ResultTypes.inexact(dtype);
    }

    /** By label, without those whose length is 1 throughout. That length broadcasts between inputs, but not within one. */
    private static Map<Integer, Long> lengthsOf(List<Node> operands, List<List<Integer>> labels) {
        Map<Integer, Long> lengths = new HashMap<>();
        for (int place = 0; place < operands.size(); place++) {
            Node operand = operands.get(place);
            List<Integer> own = labels.get(place);
            for (int axis : operand.axes()) {
                int label = own.get(axis);
                long length = operand.length(axis);
                long earlier = own.indexOf(label) < axis
                        ? operand.length(own.indexOf(label))
                        : length == 1 ? 1 : lengths.computeIfAbsent(label, _ -> length);
                if (length != earlier) {
                    throw Problem.invalid(
                            "%s has length %d in the input '%s', of shape %s, but had length %d before.",
                            Subscripts.describe(label), length, ColumnNames.ALL.get(place), operand.shape(), earlier);
                }
            }
        }
        return lengths;
    }
}
