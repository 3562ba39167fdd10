package io.warpline.compiler.passes;

import static java.util.Objects.requireNonNull;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Fusion;
import io.warpline.graph.Graph;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.LoopOp;
import io.warpline.graph.Node;
import io.warpline.plan.Binding;
import io.warpline.plan.Buffer;
import io.warpline.plan.Formula;
import io.warpline.plan.Instruction;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives the nodes of a fused graph their buffers, and its kernels their instructions. */
public final class Emitter {
    private final Sharing sharing;
    private final Updates updates;
    private final Graph graph;
    private final Set<Node> roots;
    private final List<Buffer> buffers = new ArrayList<>();

    /** Of each node in memory, one for each result. */
    private final Map<Node, List<Buffer>> memory = new HashMap<>();

    private final Set<Buffer> readOnly = new HashSet<>();
    private final Listing listing;

    private Emitter(Graph graph, boolean takesSides) {
        this.listing = new Listing(takesSides);
        this.updates = new Updates(graph);
        this.sharing = new Sharing(graph);
        this.graph = graph;
        this.roots = Set.copyOf(graph.roots());
    }

    /** {@code order} has every node after its inputs. */
    public static Emitted emit(Graph graph, List<Node> order, boolean takesSides) {
        Emitter emitter = new Emitter(graph, takesSides);
        List<Binding> inputs = graph.inputs().stream().map(emitter::bind).toList();
        LoopOrder.of(graph, order, emitter.updates).forEach(emitter::emit);
        Set<Buffer> taken = inputs.stream().map(Binding::buffer).collect(Collectors.toCollection(HashSet::new));
        List<Plan.Output> outputs = graph.outputs().stream()
                .map(output -> new Plan.Output(output.type(), emitter.deliver(output, taken)))
                .toList();
        List<Plan.Check> checks = graph.checks().stream()
                .map(check -> new Plan.Check(emitter.deliver(check.node(), taken), check.failure()))
                .toList();
        List<Emitted.Entry> entries = emitter.listing.entries();
        List<Instruction> instructions =
                entries.stream().map(Emitted.Entry::instruction).toList();
        return new Emitted(
                new Plan.Contents(List.copyOf(emitter.buffers), inputs, instructions, outputs, checks), entries);
    }

    private Binding bind(Node input) {
        boolean isStored = sharing.isCommon(input);
        Buffer buffer = allocate(input.type(), isStored);
        memory.put(input, List.of(buffer));
        if (isStored) {
            readOnly.add(buffer);
        }
        return new Binding(buffer, isStored ? Binding.Place.DEVICE : Binding.Place.HOST);
    }

    private void emit(Node node) {
        if (node.op() instanceof ArrayOp.Result(int index)) {
            memory.put(node, List.of(requireNonNull(memory.get(node.input(0))).get(index)));
        } else if (node.op() instanceof LoopOp.Test) {
            memory.put(node, List.of());
            listing.mark(node);
        } else if (node.op() instanceof LoopOp.Exit) {
            emitExit(node);
            listing.mark(node);
        } else if (!node.op().isFusible() && !(node.op() instanceof ArrayOp.Input)) {
            emitKernel(node);
            if (node.op() instanceof LoopOp) {
                listing.mark(node);
            }
        }
    }

    /** Copies the next values that were not made in place. Only now is it known how much follows the test. */
    private void emitExit(Node exit) {
        List<Node> next = LoopOp.Exit.nextOf(exit);
        for (int place = 0; place < next.size(); place++) {
            View source = viewOf(next.get(place));
            View target = viewOf(LoopOp.Exit.carriedOf(exit).get(place));
            if (!source.buffer().equals(target.buffer()) && !target.isEmpty()) {
                listing.add(exit, Primitives.assign(Formula.of(source), target), false, List.of(exit.origin()));
            }
        }
        Node test = exit.input(0);
        Node enter = test.input(0);
        boolean hasCondition = ((LoopOp.Test) test.op()).hasCondition();
        List<Buffer> all = exit.op().types(exit.inputs()).stream()
                .map(type -> allocate(type, false))
                .toList();
        memory.put(exit, all);
        // A result that nothing reads is neither copied nor given a slot.
        List<Integer> kept = Stream.concat(
                        hasCondition ? Stream.of(0) : Stream.empty(),
                        graph.readersOf(exit).stream().map(result -> ((ArrayOp.Result) result.op()).index()))
                .filter(index -> all.get(index).elementCount() > 0)
                .distinct()
                .sorted()
                .toList();

        Primitive primitive = new Primitive.LoopTest(
                bufferOf(enter),
                hasCondition,
                kept.stream()
                        .map(index -> viewOf(test.input(1 + index)).buffer())
                        .toList(),
                kept.stream().map(all::get).toList(),
                allocate(enter.type(), false),
                ((LoopOp.Enter) enter.op()).maxTrips(),
                listing.countSince(enter) - listing.countSince(test),
                listing.countSince(test));
        listing.insert(test, primitive, List.of(exit.origin()));
    }

    private void emitKernel(Node node) {
        List<Integer> origins = new ArrayList<>(List.of(node.origin()));
        List<FormulaBuilder> formulas = new ArrayList<>();
        List<View> inputs = new ArrayList<>();
        for (int index = 0; index < node.inputs().size(); index++) {
            Node input = node.input(index);
            if (Access.of(node, index) == Access.FORMULA) {
                formulas.add(new FormulaBuilder(input, this::bufferOf));
                origins.addAll(formulas.getLast().origins());
            } else {
                inputs.add(inputOf(node, index));
                for (; input.isView(); input = input.input(0)) {
                    origins.add(input.origin());
                }
            }
        }
        Buffer overwritten =
                node.op() instanceof LibraryOp ? inputs.getLast().buffer() : carriedBufferFor(node, formulas, inputs);
        List<View> results = new ArrayList<>();
        for (TensorType type : node.op().types(node.inputs())) {
            results.add(View.dense(
                    overwritten != null && results.isEmpty()
                            ? overwritten
                            : allocate(type, isShared(node, results.size())),
                    type.shape()));
        }
        memory.put(node, results.stream().map(View::buffer).toList());
        // A formula can as well be computed for each job as copied to each.
        boolean runsOnce = sharing.isCommon(node) && (formulas.isEmpty() || sharing.isShared(node));
        List<Integer> covered = node.op() instanceof Fusion fusion ? fusion.origins() : List.copyOf(origins);
        if (!results.stream().allMatch(View::isEmpty)) {
            List<Primitive> primitives = Primitives.of(node, formulas, inputs, results);
            for (int index = 0; index < primitives.size(); index++) {
                List<Integer> own =
                        node.op() instanceof ArrayOp.Concat ? originsOfPiece(node, formulas.get(index)) : covered;
                listing.add(node, primitives.get(index), runsOnce, own);
            }
        }
        for (View result : results) {
            if (runsOnce && !result.buffer().isShared() && !result.isEmpty()) {
                listing.add(node, new Primitive.Repeat(result.buffer()), false, covered);
            }
        }
    }

    /** The buffer of the carried value that a kernel can update in place. It may read only the element that it is about to write. */
    private @Nullable Buffer carriedBufferFor(Node kernel, List<FormulaBuilder> formulas, List<View> inputs) {
        Node carried = updates.replacedBy(kernel, memory::containsKey);
        if (carried == null) {
            return null;
        }
        Buffer buffer = bufferOf(carried);
        boolean isSafe = inputs.stream().noneMatch(input -> input.buffer().equals(buffer))
                && formulas.stream()
                        .map(FormulaBuilder::build)
                        .allMatch(formula -> kernel.op() instanceof ArrayOp.Store
                                ? formula.allowsWriting(buffer)
                                : !formula.reads(buffer));
        return isSafe ? buffer : null;
    }

    private static List<Integer> originsOfPiece(Node concat, FormulaBuilder piece) {
        return Stream.concat(Stream.of(concat.origin()), piece.origins().stream())
                .toList();
    }

    private boolean isShared(Node kernel, int result) {
        return sharing.isCommon(kernel)
                && graph.readersOf(kernel).stream()
                        .noneMatch(reader -> reader.op() instanceof ArrayOp.Result(int index)
                                && index == result
                                && !sharing.isShared(reader))
                && (result > 0 || sharing.isShared(kernel));
    }

    /** A copy, if the kernel would destroy what another kernel or trip needs, or could not find each job's elements. */
    private View inputOf(Node kernel, int index) {
        Node input = kernel.input(index);
        View view = viewOf(input);
        boolean isCommon = sharing.isCommon(kernel);
        boolean isNeeded = Access.of(kernel, index) == Access.OVERWRITING
                && (readOnly.contains(view.buffer())
                        || !hasOneReader(input)
                        || !Objects.equals(input.loop(), kernel.loop()));
        boolean needsOwn = view.buffer().isShared() && Sharing.takesWholeBuffers(kernel) && !isCommon;
        return isNeeded || needsOwn ? copy(kernel, view, sharing.isShared(kernel)) : view;
    }

    private boolean hasOneReader(Node input) {
        for (Node node = input; graph.readersOf(node).size() == 1 && !roots.contains(node); node = node.input(0)) {
            if (!node.isView()) {
                return true;
            }
        }
        return false;
    }

    /** The buffer of an output or a check, which is each job's own, and no other's. */
    private Buffer deliver(Node root, Set<Buffer> taken) {
        View view = viewOf(root);
        return !view.buffer().isShared() && taken.add(view.buffer())
                ? view.buffer()
                : copy(root, view, false).buffer();
    }

    private View copy(Node reader, View source, boolean isShared) {
        View copy = View.dense(allocate(new TensorType(source.dtype(), source.shape()), isShared), source.shape());
        if (!copy.isEmpty()) {
            listing.add(reader, Primitives.assign(Formula.of(source), copy), isShared, List.of(reader.origin()));
        }
        return copy;
    }

    private View viewOf(Node node) {
        return requireNonNull(node.viewOfMemory(this::bufferOf));
    }

    private Buffer bufferOf(Node node) {
        return requireNonNull(memory.get(node)).getFirst();
    }

    private Buffer allocate(TensorType type, boolean isShared) {
        buffers.add(new Buffer(buffers.size(), type.dtype(), type.shape().elementCount(), isShared));
        return buffers.getLast();
    }
}
