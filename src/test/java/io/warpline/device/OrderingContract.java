package io.warpline.device;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Compiler;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.plan.Plan;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sorts, scatters and compactions of several lines agree with plain loops: alone, in slices, merged, and with an input stored. */
public abstract class OrderingContract extends OnBackend {
    private static final int SLICES = 7;

    private record Input(Shape shape, MemorySegment data) {
        Input(Shape shape, long[] values) {
            this(shape, MemorySegment.ofArray(values));
        }
    }

    @ParameterizedTest
    @CsvSource({"900, 5", "9, 700", "3, 9001", "2, 140001"})
    void equalElementsKeepTheirOrder(int lines, int length) {
        long[] x = random.longs((long) lines * length, -50, 50).toArray();
        long[] wanted = IntStream.range(0, lines)
                .boxed()
                .flatMap(line -> IntStream.range(0, length)
                        .boxed()
                        .sorted(Comparator.comparingLong(position -> -x[line * length + position])))
                .mapToLong(position -> position)
                .toArray();

        assertGives(
                inputs -> List.of(Ordering.argsort(inputs.getFirst(), -1, true)),
                List.of(new Input(Shape.of(lines, length), x)),
                wanted);
    }

    @ParameterizedTest
    @CsvSource({"3, 3, 40, 90, 1", "3, 1, 40, 90, 1", "2, 2, 7, 5, 6", "4, 4, 9000, 20000, 1"})
    void theLastUpdateWinsAndWildIndicesAreDropped(int lines, int lists, int length, int count, int width) {
        long[] base = random.longs((long) lines * length * width).toArray();
        long[] updates = random.longs((long) lines * count * width).toArray();
        long[] indices = random.longs((long) lists * count, -2, length + 2).toArray();
        indices[0] = Long.MIN_VALUE;
        indices[count - 1] = 1L << Integer.SIZE;
        assertScatters(
                inputs -> List.of(Ordering.scatter(inputs.getFirst(), 1, inputs.get(1), inputs.getLast())),
                new Input(Shape.of(lines, length, width), base),
                new Input(Shape.of(lists, count), indices),
                new Input(Shape.of(lines, count, width), updates));
    }

    @ParameterizedTest
    @CsvSource({"3, 3, 40, 1", "3, 1, 40, 6", "2, 2, 9000, 1"})
    void distinctIndicesEachPlaceTheirUpdate(int lines, int lists, int length, int width) {
        int count = length / 2;
        long[] base = random.longs((long) lines * length * width).toArray();
        long[] updates = random.longs((long) lines * count * width).toArray();
        long[] indices = IntStream.range(0, lists)
                .mapToObj(_ -> random.longs(-2, length + 2).distinct().limit(count))
                .flatMapToLong(list -> list)
                .toArray();
        assertScatters(
                inputs -> List.of(Ordering.scatterDistinct(inputs.getFirst(), 1, inputs.get(1), inputs.getLast())),
                new Input(Shape.of(lines, length, width), base),
                new Input(Shape.of(lists, count), indices),
                new Input(Shape.of(lines, count, width), updates));
    }

    @ParameterizedTest
    @CsvSource({"70, 5, 3", "9, 100, 100", "3, 40000, 9", "3, 40000, 39000", "2, 3, 40000"})
    void eachLineIsCompactedByItself(int lines, int length, int size) {
        long[] mask = random.longs((long) lines * length, 0, 2).toArray();
        List<long[]> found = IntStream.range(0, lines)
                .mapToObj(line -> IntStream.range(0, length)
                        .filter(position -> mask[line * length + position] != 0)
                        .asLongStream()
                        .toArray())
                .toList();

        assertGives(
                inputs -> {
                    Ordering.Compacted compacted = Ordering.compact(inputs.getFirst(), size);
                    Node isWritten = compacted
                            .count()
                            .expand(-1)
                            .greaterThan(compacted.positions().indices(-1));
                    return List.of(compacted.positions().where(isWritten, 0), compacted.count());
                },
                List.of(new Input(Shape.of(lines, length), mask)),
                found.stream()
                        .flatMapToLong(line -> LongStream.of(Arrays.copyOf(line, size)))
                        .toArray(),
                found.stream().mapToLong(line -> line.length).toArray());
    }

    private void assertScatters(Function<List<Node>, List<Node>> work, Input base, Input indices, Input updates) {
        long length = base.shape().length(1);
        long count = updates.shape().length(1);
        long rowBytes = base.shape().length(2) * Long.BYTES;
        long[] wanted = base.data().toArray(ValueLayout.JAVA_LONG);
        for (long update = 0; update < base.shape().length(0) * count; update++) {
            long index = indices.data()
                    .getAtIndex(ValueLayout.JAVA_LONG, update % indices.shape().elementCount());
            if (index >= 0 && index < length) {
                MemorySegment.copy(
                        updates.data(),
                        update * rowBytes,
                        MemorySegment.ofArray(wanted),
                        (update / count * length + index) * rowBytes,
                        rowBytes);
            }
        }
        assertGives(work, List.of(base, indices, updates), wanted);
    }

    private void assertGives(Function<List<Node>, List<Node>> work, List<Input> inputs, long[]... wanted) {
        List<MemorySegment> job = inputs.stream().map(Input::data).toList();
        for (int stored = -1; stored < inputs.size(); stored++) {
            Plan plan = planOf(work, inputs, stored);
            int shared = stored;
            List<MemorySegment> neighbour = IntStream.range(0, job.size())
                    .mapToObj(index -> index == shared
                            ? job.get(index)
                            : MemorySegment.ofArray(
                                    new byte[(int) job.get(index).byteSize()]))
                    .toList();

            assertThat(outputsOfLast(plan, List.of(job), 0)).isDeepEqualTo(wanted);
            assertThat(outputsOfLast(plan, List.of(job), SLICES)).isDeepEqualTo(wanted);
            assertThat(outputsOfLast(plan, List.of(neighbour, job), 0)).isDeepEqualTo(wanted);
        }
    }

    private Plan planOf(Function<List<Node>, List<Node>> work, List<Input> inputs, int stored) {
        GraphBuilder graph = new GraphBuilder(inputs.size());
        List<Node> nodes = IntStream.range(0, inputs.size())
                .mapToObj(index -> graph.input(
                        new ArrayOp.Input(index, DType.INT64, inputs.get(index).shape(), index == stored)))
                .toList();
        return Compiler.of(rig.capabilities).compile(graph.finish(work.apply(nodes), List.of()));
    }

    private long[][] outputsOfLast(Plan plan, List<List<MemorySegment>> jobs, int slices) {
        rig.slices = slices;
        return rig.download(plan, jobs).getLast().stream()
                .map(output -> output.toArray(JAVA_LONG_UNALIGNED))
                .toArray(long[][]::new);
    }
}
