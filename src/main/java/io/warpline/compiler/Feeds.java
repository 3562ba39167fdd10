package io.warpline.compiler;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.pipeline.InputType;
import io.warpline.pipeline.Literal;
import io.warpline.pipeline.Source;
import io.warpline.plan.BoundPlan;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** The nodes through which a job's tensors and numbers enter its graph. */
final class Feeds {
    /** Equal numbers share a node, so that equal steps do. A parameter has its own, so that no value of it changes the graph. */
    private record Word(DType dtype, long word, @Nullable String parameter) {}

    private final GraphBuilder builder;
    private final List<InputType> inputs;
    private final Map<Word, Integer> indices = new HashMap<>();
    private final List<Long> words = new ArrayList<>();
    private final Set<BoundPlan.Feed> named = new LinkedHashSet<>();
    private final List<BoundPlan.Feed> read = new ArrayList<>();
    private final List<Long> table = new ArrayList<>();

    Feeds(GraphBuilder builder, List<InputType> inputs) {
        this.builder = builder;
        this.inputs = inputs;
    }

    InputType typeOf(Source.Input input) {
        return inputs.get(input.position());
    }

    /** Of a number in the first graph. */
    long wordOf(ArrayOp.Argument number) {
        return words.get(number.index());
    }

    /** Of bare numbers in a floating-point dtype, in which the largest may become infinite. */
    Node roundedNodeOf(Source source, DType dtype) {
        return source instanceof Source.Scalar(Literal value, String parameter)
                ? nodeOf(new Source.Scalar(value.roundedTo(dtype), parameter), dtype)
                : nodeOf(source, DType.FLOAT64).as(dtype);
    }

    /** Of an input or a number. A tensor in column-major order is a view of its transpose. */
    Node nodeOf(Source source, DType dtype) {
        if (source instanceof Source.Scalar(Literal value, String parameter)) {
            int index = indices.computeIfAbsent(new Word(dtype, value.wordAs(dtype), parameter), number -> {
                words.add(number.word());
                return words.size() - 1;
            });
            return builder.input(new ArrayOp.Input(BoundPlan.Feed.NUMBERS, DType.INT64, Shape.of(), false))
                    .then(new ArrayOp.Argument(index, dtype));
        }
        int position = ((Source.Input) source).position();
        InputType input = inputs.get(position);
        long[] lengths = input.type().shape().lengths();
        if (input.type().columnMajor()) {
            ArrayUtils.reverse(lengths);
        }
        named.add(new BoundPlan.Feed(position, dtype));
        Node node = builder.input(new ArrayOp.Input(position, dtype, Shape.of(lengths), input.isStored()));
        return input.type().columnMajor() ? node.select(node.axes().reversed()) : node;
    }

    /** Numbers the inputs and the numbers as the graph meets them. Each new node's origin is the id of the one that it copies. */
    Graph renumber(Graph graph) {
        long numberCount = graph.nodesOf(ArrayOp.Argument.class).count();
        return graph.rewrite((copy, node, sources) -> {
            copy.setOrigin(node.id());
            return copy.add(
                    switch (node.op()) {
                        case ArrayOp.Input input -> {
                            read.add(new BoundPlan.Feed(input.position(), input.dtype()));
                            Shape shape =
                                    input.position() == BoundPlan.Feed.NUMBERS ? Shape.of(numberCount) : input.shape();
                            yield new ArrayOp.Input(read.size() - 1, input.dtype(), shape, input.isStored());
                        }
                        case ArrayOp.Argument argument -> {
                            table.add(words.get(argument.index()));
                            yield new ArrayOp.Argument(table.size() - 1, argument.dtype());
                        }
                        default -> node.op();
                    },
                    sources);
        });
    }

    /** By the positions of the renumbered graph's inputs. */
    List<BoundPlan.Feed> read() {
        return List.copyOf(read);
    }

    /** What is sent but not read: as some step would have read it, or else as it came. */
    List<BoundPlan.Feed> unread() {
        Set<BoundPlan.Feed> unread = new LinkedHashSet<>(named);
        BitSet isNamed = new BitSet();
        named.forEach(feed -> isNamed.set(feed.position()));
        IntStream.range(0, inputs.size())
                .filter(position -> !isNamed.get(position))
                .forEach(position -> unread.add(
                        new BoundPlan.Feed(position, inputs.get(position).type().dtype())));
        read.forEach(unread::remove);
        return unread.stream()
                .filter(feed -> !inputs.get(feed.position()).isStored())
                .toList();
    }

    /** Of some of the job's tensors, decoded. */
    long sizeBytes(List<BoundPlan.Feed> tensors) {
        return tensors.stream()
                .mapToLong(feed -> inputs.get(feed.position()).type().shape().elementCount()
                        * feed.dtype().sizeBytes())
                .sum();
    }

    MemorySegment numbers() {
        return MemorySegment.ofArray(table.stream().mapToLong(word -> word).toArray())
                .asReadOnly();
    }
}
