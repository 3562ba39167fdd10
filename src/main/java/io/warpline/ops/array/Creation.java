package io.warpline.ops.array;

import io.warpline.expand.Triangles;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.Optional;

/** Operations that fill a shape. What they make is a formula, which takes no memory until it is an output. */
public final class Creation {
    static final Param<Shape> SHAPE = Param.of(
            "shape",
            "list of integers",
            "The lengths of the result.",
            text -> Shape.of(
                    Param.wholes(text).stream().mapToLong(Long::longValue).toArray()));
    static final Param<DType> DTYPE = Param.dtype("The dtype of the result.").byDefault("float64");

    private static final Param<Optional<DType>> VALUE_DTYPE = Param.dtype(
                    "The dtype of the result. With none, that of the value.")
            .optional();
    private static final Param<Optional<DType>> LIKE_DTYPE =
            Param.dtype("The dtype of the result. With none, that of x.").optional();
    private static final Param<Long> ROWS = Param.integer("n_rows", "The number of rows.");
    private static final Param<Optional<Long>> COLUMNS = Param.integer(
                    "n_cols", "The number of columns. With none, that of the rows.")
            .optional();
    private static final Param<Long> K = Param.integer(
                    "k", "Which diagonal: positive above the main one, negative below.")
            .byDefault("0");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("full", "A value, or any tensor that broadcasts, in every place of a shape.")
                    .example("shape=4,3", "3")
                    .inputs("value")
                    .readingValues((arguments, _) -> arguments.get(VALUE_DTYPE), "value")
                    .params(SHAPE, VALUE_DTYPE)
                    .result(call -> call.broadcast("value", call.get(SHAPE))
                            .as(call.get(VALUE_DTYPE).orElse(call.input("value").dtype()))),
            Operation.named("full_like", "A value, or any tensor that broadcasts, in the shape of x.")
                    .example("", "4 3, 3")
                    .inputs("x", "value")
                    .measuring("x")
                    .readingValues(
                            (arguments, typed) ->
                                    arguments.get(LIKE_DTYPE).or(() -> Optional.ofNullable(typed.get("x"))),
                            "value")
                    .params(LIKE_DTYPE)
                    .result(call ->
                            call.broadcast("value", call.input("x").shape()).as(dtypeLike(call))),
            filled("zeros", "Zeros in a shape.", 0),
            filled("ones", "Ones in a shape.", 1),
            filled("empty", "The same as zeros, as no memory is ever handed out unwritten.", 0),
            filledLike("zeros_like", "Zeros in the shape of x.", 0),
            filledLike("ones_like", "Ones in the shape of x.", 1),
            filledLike("empty_like", "The same as zeros_like, as no memory is ever handed out unwritten.", 0),
            Operation.named("eye", "A matrix with ones on a diagonal, and zeros elsewhere.")
                    .example("n_rows=3 n_cols=4 k=1", "none")
                    .inputs()
                    .params(ROWS, COLUMNS, K, DTYPE)
                    .result(Creation::eye),
            Operation.named("tril", "Each matrix with zeros above a diagonal.")
                    .example("k=1", "2 3 4")
                    .params(K)
                    .result(call -> Triangles.lower(call.input("x", 2), call.get(K))),
            Operation.named("triu", "Each matrix with zeros below a diagonal.")
                    .example("k=1", "2 3 4")
                    .params(K)
                    .result(call -> Triangles.upper(call.input("x", 2), call.get(K))));

    private Creation() {}

    private static Operation filled(String name, String summary, double value) {
        return Operation.named(name, summary)
                .example("shape=2,3", "none")
                .inputs()
                .params(SHAPE, DTYPE)
                .result(call -> call.graph().constant(call.get(DTYPE), value).broadcastTo(call.get(SHAPE)));
    }

    private static Operation filledLike(String name, String summary, double value) {
        return Operation.named(name, summary)
                .example("", "2 3")
                .measuring("x")
                .params(LIKE_DTYPE)
                .result(call -> call.graph()
                        .constant(dtypeLike(call), value)
                        .broadcastTo(call.input("x").shape()));
    }

    private static Node eye(Call call) {
        long rows = Checks.within("n_rows", call.get(ROWS), 0, Shape.MAX_ELEMENTS);
        long columns = Checks.within("n_cols", call.get(COLUMNS).orElse(rows), 0, Shape.MAX_ELEMENTS);
        Node matrix = call.graph().zeros(new TensorType(call.get(DTYPE), Shape.of(rows, columns)));
        return Triangles.columnOfDiagonal(matrix, call.get(K))
                .equalTo(matrix.indices(-1))
                .as(matrix.dtype());
    }

    private static DType dtypeLike(Call call) {
        return call.get(LIKE_DTYPE).orElse(call.input("x").dtype());
    }
}
