package io.warpline.pipeline;

import io.warpline.ops.Checks;
import io.warpline.ops.Param;
import io.warpline.problem.Problem;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The one parameter of a loop: how many trips it takes or, if it has a condition, may take. */
public final class Trips {
    /** So many would take any device weeks. */
    private static final long MAX_TRIPS = 1L << 40;

    private static final Param<Long> MOST = Param.integer("max_trips", "That is the most trips that it may take.");
    private static final Param<Long> EXACT = Param.integer("trips", "That is how many trips it takes.");

    private final Param<Long> param;
    private final ParamText text;

    /** A number that waits for no step's value is checked at once. */
    Trips(boolean hasCondition, Map<String, ParamText> params) {
        this.param = hasCondition ? MOST : EXACT;
        if (!params.keySet().equals(Set.of(param.name()))) {
            throw Problem.invalid(
                    "A loop %s the field 'while' takes the one parameter '%s'. %s",
                    hasCondition ? "with" : "without", param.name(), param.description());
        }
        this.text = params.values().iterator().next();
        if (text.gaps().isEmpty()) {
            var _ = count(ParamText.Gap::name);
        }
    }

    /** {@code values} gives the text of a step's value. */
    public long count(Function<ParamText.Gap, String> values) {
        long count = param.from(Map.of(param.name(), text.filled(values)));
        return Checks.within(param.name(), count, 0, MAX_TRIPS);
    }
}
