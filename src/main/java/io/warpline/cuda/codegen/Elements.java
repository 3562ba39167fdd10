package io.warpline.cuda.codegen;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Indices;
import io.warpline.cuda.codegen.code.Scope;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.codegen.team.Context;
import io.warpline.cuda.codegen.team.Held;
import io.warpline.cuda.codegen.team.Inputs;
import io.warpline.cuda.codegen.team.Tables;
import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.KernelName;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.IndexMap;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.SignalOp;
import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Writes the code for any element of any node of an item's graph, when it is first asked for.
 *
 * <p>Mostly, the thread that needs an element computes it. So a result's share of threads passes down to all that lies beneath it, and
 * nothing moves between threads. Scans, transforms and factorisations are done by the whole team, and then {@link Held}. So is any costly
 * node whose elements would otherwise be computed again and again.
 */
final class Elements {
    /** A node with so little work in all is cheaper to compute in every thread than to pass round. */
    private static final double MAX_REPEATED_WORK = 24;

    /** For each element. This much is no more than a load from shared memory takes. */
    private static final double MAX_TRIVIAL_WORK = 2.5;

    private static final long MAX_HELD_BYTES = 64 << 10;

    private record Element(Node node, List<Index> at) {}

    private final Context context;
    private final Code code;
    private final Inputs inputs;
    private final Work work;
    private final Folds folds;
    private final Factorisations factorisations;
    private final Transforms transforms;
    private final Map<Element, Value> known = new HashMap<>();
    private final Map<Node, Function<List<Index>, Value>> held = new HashMap<>();

    /** How many of each node's elements a thread has computed for itself. */
    private final Map<Node, Double> computed = new HashMap<>();

    Elements(Context context, Graph graph, Inputs inputs, Tables tables) {
        this.context = context;
        this.code = context.code();
        this.inputs = inputs;
        this.transforms = new Transforms(context, graph, this, tables);
        this.work = new Work(context, graph);
        this.folds = new Folds(context, this, work);
        this.factorisations = new Factorisations(context, this);
    }

    Work work() {
        return work;
    }

    Folds folds() {
        return folds;
    }

    Value of(Node node, List<Index> at) {
        Indices indices = context.indices();
        return switch (node.op()) {
            case ArrayOp.Input input -> inputs.read(input.position(), at);
            case ArrayOp.Constant constant -> Value.literal(spell(constant));
            case ArrayOp.Reindex(IndexMap map) ->
                of(node.input(0), through(map, at, node.input(0).rank()));
            case ArrayOp.Reshape _ ->
                of(
                        node.input(0),
                        indices.unflatten(
                                indices.rejoined(Index.flatten(at, node.shape().lengths())),
                                node.input(0).shape().lengths()));
            case ArrayOp.Rotation(int axis, long shift) ->
                of(
                        node.input(0),
                        Index.with(at, axis, indices.wrapped(at.get(axis).plus(-shift), node.length(axis))));
            default -> {
                Value value = known.get(new Element(node, at));
                if (value == null && !held.containsKey(node) && needsTeam(node, at)) {
                    held.put(node, code.within(code.item(), () -> byTeam(node)));
                }
                Function<List<Index>, Value> whole = held.get(node);
                yield value != null ? value : whole != null ? whole.apply(at) : byThread(node, at);
            }
        };
    }

    /** The element of an input that broadcasts to a position. */
    Value broadcast(Node input, List<Index> at) {
        List<Index> own = new ArrayList<>(at.subList(at.size() - input.rank(), at.size()));
        for (int axis = 0; axis < own.size(); axis++) {
            own.set(axis, input.length(axis) == 1 ? Index.ZERO : own.get(axis));
        }
        return of(input, own);
    }

    /** Holds a node that is about to be read whole, if written out it would take more than so many instructions. */
    void prepare(Node node, double most) {
        if (node.op() instanceof ArrayOp.Store
                && !held.containsKey(node)
                && !work.hasRows(node)
                && work.of(node) * (double) work.shareOf(node).count() > most) {
            held.put(node, hold(node)::read);
        }
    }

    /** Has the team compute every element of a node once. */
    Held hold(Node node) {
        Held all = new Held(context, node.dtype(), node.shape().lengths());
        context.team().each(work.shareOf(node), work.of(node), position -> {
            Value value = node.op().isFusible()
                            || node.op() instanceof ArrayOp.Input
                            || held.containsKey(node)
                            || isAlwaysHeld(node)
                    ? of(node, position.at())
                    : byThread(node, position.at());
            all.put(position, value);
        });
        return all;
    }

    private boolean isAlwaysHeld(Node node) {
        return node.op() instanceof ArrayOp.Result
                || node.op() instanceof ReduceOp.Scan
                || node.op() instanceof SignalOp.Transform
                || work.isCooperative(node);
    }

    private boolean needsTeam(Node node, List<Index> at) {
        if (isAlwaysHeld(node)) {
            return true;
        }
        if (node.op().isFusible()
                || context.mapping().isTiled()
                || work.of(node) <= MAX_TRIVIAL_WORK
                || node.type().sizeBytes() > MAX_HELD_BYTES) {
            return false;
        }
        long elements = node.shape().elementCount();
        boolean isAlike = context.team().size() > 1 && at.stream().noneMatch(Index::differsInTeam);
        return (isAlike && elements > 1 && (double) elements * work.of(node) > MAX_REPEATED_WORK)
                || computed.getOrDefault(node, 0.0) + scopeOf(at).runs
                        > 2.0 * (double) work.shareOf(node).count();
    }

    private Function<List<Index>, Value> byTeam(Node node) {
        return switch (node.op()) {
            case ArrayOp.Result(int index) -> factorisations.of(node.input(0), index)::read;
            case ReduceOp.Scan scan -> Scans.of(context, this, node, scan)::read;
            case SignalOp.Transform transform -> transforms.of(node, transform);
            default -> work.isCooperative(node) ? foldTogether(node) : hold(node)::read;
        };
    }

    /** Also holds the folds that share its loop. */
    private Function<List<Index>, Value> foldTogether(Node node) {
        folds.together(node).forEach((fold, results) -> held.put(fold, results::read));
        return requireNonNull(held.get(node));
    }

    /** In the outermost loop that it can be. */
    private Value byThread(Node node, List<Index> at) {
        Value earlier = known.get(new Element(node, at));
        if (earlier != null) {
            return earlier;
        }
        Scope scope = scopeOf(at);
        Map<List<Index>, Value> made = code.within(
                scope,
                () -> node.op() instanceof ReduceOp || node.op() instanceof Matmul
                        ? folds.alone(node, at)
                        : Map.of(at, compute(node, at)));
        made.forEach((position, value) -> known.putIfAbsent(new Element(node, position), value));
        computed.merge(node, made.size() * scope.runs, Double::sum);
        return requireNonNull(made.get(at));
    }

    private Value compute(Node node, List<Index> at) {
        int words = Value.wordsOf(node.dtype());
        return switch (node.op()) {
            case ArrayOp.Store _ -> of(node.input(0), at);
            case ArrayOp.Argument(int index, DType dtype) ->
                code.let(
                        words,
                        Cost.of(2),
                        dtype.isInexact() ? "convert<$>(__longlong_as_double($))" : "convert<$>($)",
                        KernelName.spell(dtype),
                        of(node.input(0), List.of(Index.of(index))));
            case ArrayOp.Apply apply -> apply(node, apply.operator(), at);
            case ArrayOp.Concat(int axis) -> concat(node, axis, at);
            case ArrayOp.Lookup(int axis) -> lookUp(node, axis, at);
            default -> throw new IllegalStateException("No fused kernel takes " + node.op());
        };
    }

    private Value apply(Node node, Operator operator, List<Index> at) {
        int words = Value.wordsOf(node.dtype());
        List<Value> arguments = new ArrayList<>();
        // A stream would take thrice the stack for each node of a chain.
        for (Node input : node.inputs()) {
            arguments.add(broadcast(input, at));
        }
        for (int factor = 0; operator == Operator.MULTIPLY && node.dtype().isComplex() && factor < 2; factor++) {
            if (isReal(node.input(factor))) {
                return code.let(
                        words,
                        Cost.ofProduct(node.dtype()),
                        "complex_math::product_with_real($, $.re)",
                        arguments.get(1 - factor),
                        arguments.get(factor));
            }
        }
        return code.let(
                words,
                Cost.of(operator, node.inputs().getLast().dtype(), node.dtype()),
                "$($)",
                FormulaCode.spell(operator, node.dtype()),
                arguments);
    }

    /** Whether a complex node is made of a real one, as a window or a gain is. */
    private static boolean isReal(Node node) {
        return node.base().applies(Operator.CAST)
                && !node.base().input(0).dtype().isComplex();
    }

    /** Reads each piece that the position may lie in, and chooses. */
    private Value concat(Node node, int axis, List<Index> at) {
        Index index = at.get(axis);
        Value chosen = null;
        long end = node.length(axis);
        for (Node piece : node.inputs().reversed()) {
            long start = end - piece.length(axis);
            if (index.min() < end && index.max() >= start) {
                Index within = context.indices().clamped(index.plus(-start), piece.length(axis) - 1);
                Value own = of(piece, Index.with(at, axis, within));
                chosen = chosen == null
                        ? own
                        : code.let(Value.wordsOf(node.dtype()), Cost.of(2), "$ < $ ? $ : $", index, end, own, chosen);
            }
            end = start;
        }
        return requireNonNull(chosen);
    }

    private Value lookUp(Node node, int axis, List<Index> at) {
        Node source = node.input(0);
        long length = source.length(axis);
        String type = KernelName.spell(node.dtype());
        if (length == 0) {
            return Value.literal(type + "{}");
        }
        Value wanted = broadcast(node.input(1), at);
        Value isInside = code.let(0, Cost.of(2), "static_cast<uint64>($) < $", wanted, length);
        int place = axis + node.rank() - source.rank();
        Index index = context.indices()
                .of(
                        code.let(1, Cost.of(3), "$ ? static_cast<int>($) : 0", isInside, wanted),
                        length - 1,
                        true,
                        lane -> at.get(place).sample(lane) % length);
        return code.let(
                Value.wordsOf(node.dtype()),
                Cost.ONE,
                "$ ? $ : ${}",
                isInside,
                broadcast(source, Index.with(at, place, index)),
                type);
    }

    private Scope scopeOf(List<Index> at) {
        Scope scope = code.item();
        for (Index index : at) {
            scope = index.scope(scope);
        }
        return scope;
    }

    private static List<Index> through(IndexMap map, List<Index> at, int sourceRank) {
        return IntStream.range(0, sourceRank)
                .mapToObj(source -> {
                    Index index = Index.of(map.originAlong(source));
                    for (int axis = 0; axis < at.size(); axis++) {
                        index = index.plus(at.get(axis).times(map.stepAlong(axis, source)));
                    }
                    return index;
                })
                .toList();
    }

    private static String spell(ArrayOp.Constant constant) {
        double value = constant.value();
        return KernelName.instance("convert", constant.dtype()) + "("
                + (Double.isFinite(value)
                        ? Double.toHexString(value)
                        : "__longlong_as_double(" + Double.doubleToRawLongBits(value) + "LL)")
                + ")";
    }
}
