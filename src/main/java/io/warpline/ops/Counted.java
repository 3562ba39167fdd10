package io.warpline.ops;

import io.warpline.graph.Node;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** The outputs of a call, in their declared order, where the data may decide the length of some. Those are padded, and share one count. */
public final class Counted {
    /** The last output of a call that has {@link #SIZE}. */
    public static final String COUNT = "count";

    public static final Param<Optional<Long>> SIZE = Param.integer(
                    "size",
                    "Cuts a result whose length depends on the data to this length, or pads it with zeros, and adds a last output, count, with its true length. Later steps can read it only so.")
            .optional();

    private final @Nullable Node count;
    private final List<Node> outputs = new ArrayList<>();
    private final Map<Integer, Integer> axes = new HashMap<>();

    private Counted(@Nullable Node count) {
        this.count = count;
    }

    /** {@code count} is the true length, an int64 with one element. */
    public static Counted by(Node count) {
        return new Counted(count.as(DType.INT64).reshape(Shape.of()));
    }

    /** For a call whose inputs leave no length to the data. */
    public static Counted none() {
        return new Counted(null);
    }

    /** Adds an output that may hold anything past the count. Its axis has room for the count, or at least for {@link Call#size}. */
    public Counted padded(Node output, int axis) {
        axes.put(outputs.size(), Math.floorMod(axis, output.rank()));
        return whole(output);
    }

    /** Adds an output whose shape is known. */
    public Counted whole(Node output) {
        outputs.add(output);
        return this;
    }

    Results results(List<String> names, Optional<Long> size) {
        if (count == null && size.isPresent()) {
            throw Problem.invalid(
                    "The parameter 'size' is for a result whose length depends on the data, and with these inputs it does not. Leave it out.");
        }
        SequencedMap<String, Node> named = new LinkedHashMap<>();
        Map<String, Results.Padding> paddings = new HashMap<>();
        for (int position = 0; position < outputs.size(); position++) {
            Node output = outputs.get(position);
            Integer axis = axes.get(position);
            if (axis != null && count != null) {
                if (size.isPresent()) {
                    Node fitted = output.fitted(axis, size.get());
                    output = count.greaterThan(fitted.indices(axis)).choose(fitted, fitted.number(0));
                } else {
                    paddings.put(names.get(position), new Results.Padding(axis, count));
                }
            }
            named.put(names.get(position), output);
        }
        if (count != null && size.isPresent()) {
            named.put(COUNT, count);
        }
        return new Results(named, paddings);
    }
}
