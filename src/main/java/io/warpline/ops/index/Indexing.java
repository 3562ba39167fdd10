package io.warpline.ops.index;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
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
                    .example("key=:,::-2,None,1", "3 5 2")
                    .params(KEY)
                    .result(call -> new Subscript(call.input("x"), call.get(KEY), call::input).view()),
            Operation.named("slice", "Python's start:stop:step along one axis.")
                    .example("step=-2", "5 2")
                    .params(SLICED_AXIS, START, STOP, STEP)
                    .result(Indexing::slice));

    private Indexing() {}

    private static Node slice(Call call) {
        Node x = call.input("x");
        int axis = call.axis(call.get(SLICED_AXIS), "x");
        return Slice.of(call.get(START), call.get(STOP), call.get(STEP), x.length(axis))
                .from(x, axis);
    }
}
