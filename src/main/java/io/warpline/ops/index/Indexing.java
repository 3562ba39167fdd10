package io.warpline.ops.index;

import io.warpline.expand.Bins;
import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Counted;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/** Reading and replacing what a key selects. */
public final class Indexing {
    private static final Param<Key> KEY = Param.of(
            "key",
            "text",
            "What NumPy has between the brackets, such as ::-2, None, ..., 3. The letters a, b and so on stand for the inputs of those names, which hold indices or are masks. The empty key is ().",
            Key::parse);
    private static final Param<Long> SLICED_AXIS =
            Param.integer("axis", "The axis to slice.").byDefault("0");
    private static final Param<Long> INDEXED_AXIS =
            Param.integer("axis", "The axis to index.").byDefault("0");
    private static final Param<Optional<Long>> START = Param.integer(
                    "start", "The first index. A negative one counts from the end.")
            .optional();
    private static final Param<Optional<Long>> STOP = Param.integer(
                    "stop", "The index to stop before. A negative one counts from the end.")
            .optional();
    private static final Param<Optional<Long>> STEP = Param.integer(
                    "step", "The distance between indices. A negative one goes backwards. With none, 1.")
            .optional();

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("index", "x[key], by all of NumPy's rules.")
                    .example("key=:,::-2,None,a", "3 5 4, 2")
                    .furtherIndices()
                    .params(KEY)
                    .counted(Indexing::index),
            Operation.named("assign", "x after x[key] = value. Of equal indices, the last wins.")
                    .example("key=:,1:4", "3 5, 3 3")
                    .inputs("x", "value")
                    .furtherIndices()
                    .readingValues((_, typed) -> Optional.ofNullable(typed.get("x")), "value")
                    .params(KEY)
                    .result(call -> {
                        Subscript subscript = subscriptOf(call);
                        return new Assignment(call, subscript, new Picks(call, subscript.picks())).result();
                    }),
            Operation.named(
                            "scatter_add",
                            "x with the values added at the indices along an axis. Those of equal indices all count.")
                    .example("axis=1", "2 5, 4, 2 4")
                    .inputs("x", "indices", "values")
                    .indices("indices")
                    .readingValues((_, typed) -> Optional.ofNullable(typed.get("x")), "values")
                    .params(INDEXED_AXIS)
                    .result(Indexing::scatterAdd),
            Operation.named("slice", "Python's start:stop:step along one axis.")
                    .example("step=-2", "5 2")
                    .params(SLICED_AXIS, START, STOP, STEP)
                    .result(Indexing::slice));

    private Indexing() {}

    private static Subscript subscriptOf(Call call) {
        Key key = call.get(KEY);
        List<String> given = call.furtherNames();
        for (String name : given) {
            if (!key.entries().contains(new Key.Array(name))) {
                throw Problem.invalid("The input '%s' is given, but the parameter 'key' does not name it.", name);
            }
        }
        return new Subscript(call.input("x"), key, name -> {
            if (!given.contains(name)) {
                throw Problem.invalid(
                        "The parameter 'key' names '%s', but no input of that name holds indices or a mask.", name);
            }
            return call.input(name).dtype() == DType.BOOL ? call.input(name) : call.indices(name);
        });
    }

    private static Counted index(Call call) {
        Subscript subscript = subscriptOf(call);
        if (subscript.picks().isEmpty()) {
            return Counted.none().whole(subscript.view());
        }
        Picks picks = new Picks(call, subscript.picks());
        Shape shape = picks.greatestShape();
        if (picks.isOpen()) {
            shape = picks.shapeOf(Math.min(shape.length(-1), call.size().orElse(Long.MAX_VALUE)));
        }
        picks.check(shape);
        Node result = Lookups.take(subscript.lines(), subscript.place(), picks.positions(shape));
        return picks.hasMask()
                ? Counted.by(picks.count(shape)).padded(result, subscript.place() + shape.rank() - 1)
                : Counted.none().whole(result);
    }

    /** The values broadcast to what {@code take} would give. */
    private static Node scatterAdd(Call call) {
        Node x = call.notNarrow(call.input("x", 1));
        int axis = call.axis(call.get(INDEXED_AXIS), "x");
        Node indices = new Pick("indices", call.indices("indices"), x.length(axis)).checked(call);
        DType given = call.input("values").dtype();
        if ((given.isInexact() && !x.dtype().isInexact())
                || (given.isComplex() && !x.dtype().isComplex())) {
            throw Problem.invalid(
                    "The input 'values' is %s, which cannot be added to 'x', of %s, without loss. Use astype on one of them.",
                    given.label(), x.dtype().label());
        }
        Node values = call.broadcast("values", Lookups.take(x, axis, indices).shape())
                .as(x.dtype().isInexact() ? x.dtype().promote(given) : x.dtype())
                .reshape(x.shape().with(axis, indices.shape().elementCount()));
        DType total = ResultTypes.sum(x.dtype().isInexact() ? x.wide().dtype() : x.dtype());
        return Bins.addedTo(x, values, axis, indices.flatten(), total);
    }

    private static Node slice(Call call) {
        Node x = call.input("x");
        int axis = call.axis(call.get(SLICED_AXIS), "x");
        return Slice.of(call.get(START), call.get(STOP), call.get(STEP), x.length(axis))
                .from(x, axis);
    }
}
