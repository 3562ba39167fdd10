package io.warpline.cuda.codegen.team;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Parameters;
import io.warpline.cuda.codegen.code.Scope;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.plan.Axis;
import io.warpline.plan.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The items that one team works on. That is one item or, in a kernel that folds over an axis of items, a span of that axis. In a tiled
 * kernel it is a tile of the one item.
 */
public final class Walk {
    /** Short trips are unrolled to about so many statements, so that their loads and their chains of roundings overlap. */
    private static final int UNROLLED_STATEMENTS = 128;

    private static final int MAX_UNROLLED = 4;

    private final Code code;
    private final Parameters parameters = new Parameters();
    private final List<Axis> items;

    /** It is 0 unless the kernel folds. */
    private final long span;

    /** It is 0 unless the kernel is tiled. */
    private final long tiles;

    private @Nullable Value position;
    private @Nullable Value isPresent;

    public Walk(Code code, List<Axis> items, long span, long tiles) {
        this.code = code;
        this.items = items;
        this.span = span;
        this.tiles = tiles;
    }

    public Parameters parameters() {
        return parameters;
    }

    boolean folds() {
        return span > 0;
    }

    /** Along the folded axis. */
    long strideOf(Extent extent) {
        return span == 0 ? 0 : extent.items().getFirst().stride();
    }

    /** Where the team's first item lies. The view of a folded output has a position for each span already. */
    Value array(Extent extent, long origin, boolean isWritten, boolean isFolded) {
        List<Axis> axes = new ArrayList<>(extent.items());
        if (span > 0 && !isFolded) {
            axes.set(0, new Axis(parts(), strideOf(extent) * startStep()));
        }
        if (tiles > 0) {
            axes.add(new Axis(tiles, 0));
        }
        return parameters.array(extent.buffer(), origin, axes, isWritten);
    }

    /** Where the current item lies. */
    Value moved(Value start, Extent extent) {
        return position == null || strideOf(extent) == 0
                ? start
                : code.within(
                        code.item(),
                        () -> code.let(
                                Scope.Role.ADDRESS,
                                2,
                                Cost.of(2),
                                "$ + $ * $",
                                start,
                                requireNonNull(position),
                                parameters.number(strideOf(extent) * tripStep())));
    }

    /** The number of the thread's tile. */
    public Value tile() {
        return code.let(
                1,
                Cost.NONE,
                "static_cast<int>($)",
                parameters.array(Buffer.NONE, 0, List.of(new Axis(tiles, 1)), false));
    }

    /** Writes the loop over the span. {@code body} gets the int64 position along the whole axis. */
    public void fold(Consumer<Value> body) {
        long length = items.getFirst().length();
        List<Axis> axes = Stream.concat(
                        Stream.of(new Axis(parts(), startStep())),
                        items.stream().skip(1).map(axis -> new Axis(axis.length(), 0)))
                .toList();
        Value first = parameters.array(Buffer.NONE, 0, axes, false);
        Value trips = code.let(1, Cost.ONE, "static_cast<int>($)", parameters.number(span));
        Value trip = code.name(1, 0);
        // Teams that wait for each other must take equally many trips, so one with a short span repeats its last item.
        Value step = isDealt() ? parameters.number(tripStep()) : Value.literal("1");
        Value left = length % span == 0
                ? null
                : code.let(
                        1,
                        Cost.ONE,
                        "static_cast<int>(min(($ - $ - 1) / $ + 1, 0LL + $))",
                        parameters.number(length),
                        first,
                        step,
                        trips);
        Scope loop = code.foldingLoop(() -> {
            position = left == null ? trip : code.let(1, Cost.ONE, "min($, $ - 1)", trip, left);
            isPresent = left == null ? null : code.let(0, Cost.ONE, "$ < $", trip, left);
            body.accept(code.let(2, Cost.ONE, "$ + $ * $", first, trip, step));
        });
        position = null;
        isPresent = null;
        code.close(loop, trip, Math.clamp(UNROLLED_STATEMENTS / loop.statements.size(), 1, MAX_UNROLLED), trips);
    }

    /** The guard of the current item. */
    @Nullable
    public Value isPresent() {
        return isPresent;
    }

    /** With no other axis of items, neighbouring teams take neighbouring positions, or each would read a line of the cache for itself. */
    private boolean isDealt() {
        return items.size() == 1;
    }

    private long startStep() {
        return isDealt() ? 1 : span;
    }

    private long tripStep() {
        return isDealt() ? parts() : 1;
    }

    private long parts() {
        return Math.ceilDiv(items.getFirst().length(), span);
    }
}
