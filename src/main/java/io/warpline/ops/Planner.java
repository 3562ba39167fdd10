package io.warpline.ops;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.warpline.plan.Explanation;
import io.warpline.plan.Plan;
import io.warpline.problem.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes plans and keeps them by signature, so that a repeated job parses no parameter and infers no shape. */
public final class Planner {
    /** By {@link Plan#weight}: 4,096 short plans, or fewer long ones. */
    public static final int MAX_CACHED_WEIGHT = 32_768;

    /** Parameters are kept as they came, and this much of their text takes about the memory of a step. */
    private static final int TEXT_PER_WEIGHT = 1024;

    private record Signature(Routine routine, Map<String, String> params, List<InputType> inputs) {
        int textLength() {
            return params.values().stream().mapToInt(String::length).sum()
                    + (routine instanceof Pipeline pipeline ? pipeline.textLength() : 0);
        }
    }

    private final Capabilities capabilities;
    private final LoadingCache<Signature, Plan> plans;

    public Planner(Capabilities capabilities) {
        this.capabilities = capabilities;
        this.plans = Caffeine.newBuilder()
                .maximumWeight(MAX_CACHED_WEIGHT)
                .<Signature, Plan>weigher((signature, plan) -> plan.weight() + signature.textLength() / TEXT_PER_WEIGHT)
                .executor(Runnable::run)
                .recordStats()
                .build(this::make);
    }

    /**
     * Returns the plan that all jobs of this signature share.
     *
     * @param arguments parameters and options, with keys in lower case
     * @param inputs in the routine's order, then its attachments
     * @throws Problem if the inputs or parameters are not valid
     */
    public Plan plan(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
        return plans.get(signatureOf(routine, arguments, inputs));
    }

    /** The same if it takes no planning, and otherwise null. */
    public @Nullable Plan cached(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
        Signature signature = signatureOf(routine, arguments, inputs);
        return plans.policy().getIfPresentQuietly(signature) == null ? null : plans.get(signature);
    }

    /** Plans the job afresh, and says how its steps relate to the plan. */
    public Explanation explain(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
        return GraphLowering.explain(
                new Graph(routine, signatureOf(routine, arguments, inputs).params()), capabilities, inputs);
    }

    private static Signature signatureOf(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
        Map<String, String> params = new HashMap<>(arguments);
        Routine.OPTION_NAMES.forEach(params::remove);
        return new Signature(routine, params, inputs);
    }

    public CacheStats lookups() {
        return plans.stats();
    }

    private Plan make(Signature signature) {
        return GraphLowering.whole(
                new Graph(signature.routine(), signature.params()), capabilities, signature.inputs());
    }
}
