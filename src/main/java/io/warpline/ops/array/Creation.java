package io.warpline.ops.array;

import io.warpline.expand.Triangles;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/** Operations that fill a shape. What they make is a formula, which takes no memory until it is an output. */
public final class Creation {
    static final Param<Shape> SHAPE = Param.of(
            "shape",
            "list of integers",
            "The lengths of the result.",
            text -> Shape.of(Param.wholes(text).stream().mapToLong(Long::longValue).toArray()));
    static final Param<DType> DTYPE = dtype("The dtype of the result.").byDefault("float64");

    private static final Param<Optional<DType>> VALUE_DTYPE =
            dtype("The dtype of the result. With none, that of the value.").optional();
    private static final Param<Optional<DType>> LIKE_DTYPE =
            dtype("The dtype of the result. With none, that of x.").optional();
    private static final Param<Long> K = Param.integer(
                    "k", "Which diagonal: positive above the main one, negative below.")
            .byDefault("0");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("full", "A value, or any tensor that broadcasts, in every place of a shape.")
                    .example("shape=4,3", "3")
                    .inputs("value")
                    .params(SHAPE, VALUE_DTYPE)
                    .result(call -> Shapes.broadcast(call, "value", call.get(SHAPE))
                            .as(call.get(VALUE_DTYPE).orElse(call.input("value").dtype()))),
            Operation.named("full_like", "A value, or any tensor that broadcasts, in the shape of x.")
                    .example("", "4 3, 3")
                    .inputs("x", "value")
                    .params(LIKE_DTYPE)
                    .result(call -> Shapes.broadcast(call, "value", call.input("x").shape())
                            .as(dtypeLike(call))),
            filledLike("zeros_like", "Zeros in the shape of x.", 0),
            filledLike("ones_like", "Ones in the shape of x.", 1),
            filledLike("empty_like", "The same as zeros_like, as no memory is ever handed out unwritten.", 0),
            Operation.named("tril", "Each matrix with zeros above a diagonal.")
                    .example("k=1", "2 3 4")
                    .params(K)
                    .result(call -> Triangles.lower(call.input("x", 2), call.get(K))),
            Operation.named("triu", "Each matrix with zeros below a diagonal.")
                    .example("k=1", "2 3 4")
                    .params(K)
                    .result(call -> Triangles.upper(call.input("x", 2), call.get(K))));

    private Creation() {}

    /** A parameter that names a dtype. */
    public static Param<DType> dtype(String description) {
        return new Param<>("dtype", "keyword", DType.LABELS, null, description, DType::named);
    }

    private static Operation filledLike(String name, String summary, double value) {
        return Operation.named(name, summary)
                .example("", "2 3")
                .params(LIKE_DTYPE)
                .result(call -> {
                    Node x = call.input("x");
                    return x.graph().constant(dtypeLike(call), value).broadcastTo(x.shape());
                });
    }

    private static DType dtypeLike(Call call) {
        return call.get(LIKE_DTYPE).orElse(call.input("x").dtype());
    }
}
