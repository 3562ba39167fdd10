package io.warpline.compiler;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.stats.CacheStats;
import com.github.benmanes.caffeine.cache.stats.ConcurrentStatsCounter;
import com.github.benmanes.caffeine.cache.stats.StatsCounter;
import io.warpline.graph.Graph;
import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.pipeline.Calls;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Explanation;
import io.warpline.plan.HeapShares;
import io.warpline.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes plans, and finds them again in two ways. By its graph a plan is shared among all the jobs that compute alike, however they spell it and
 * whatever their numbers. By a job's signature it is found without parsing a parameter or inferring a shape.
 */
public final class Planner {
    private record Signature(Routine routine, Map<String, String> params, List<InputType> inputs) {
        static Signature of(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
            Map<String, String> params = new HashMap<>(arguments);
            Routine.OPTION_NAMES.forEach(params::remove);
            return new Signature(routine, params, inputs);
        }

        long heapBytes() {
            return params.values().stream().mapToInt(String::length).sum() + routine.heapBytes();
        }

        Lowering lower() {
            Routine called =
                    routine instanceof Operation operation && operation.inputs().size() < inputs.size()
                            ? operation.takingFirst(inputs.size())
                            : routine;
            return new Lowering(new Calls(called, params), inputs);
        }
    }

    /** It keeps no plan alive, but finds any that a signature, the engine or a job still has. */
    private final LoadingCache<Graph, Plan> byGraph;

    private final LoadingCache<Signature, BoundPlan> bySignature;
    private final Cache<Signature, Draft> drafts;
    private final Compiler compiler;
    private final StatsCounter lookups = new ConcurrentStatsCounter();

    public Planner(Capabilities capabilities) {
        this(Compiler.of(capabilities));
    }

    public Planner(Compiler compiler) {
        this.byGraph = Caffeine.newBuilder()
                .weakValues()
                .executor(Runnable::run)
                .recordStats(() -> lookups)
                .build(compiler::compile);
        this.bySignature = Caffeine.newBuilder()
                .maximumWeight(HeapShares.MAX_CACHED_WEIGHT)
                .<Signature, BoundPlan>weigher(
                        (signature, bound) -> HeapShares.weightOf(bound.plan().heapBytes() + signature.heapBytes()))
                .executor(Runnable::run)
                .build(signature -> bind(signature.lower()));
        this.compiler = compiler;
        this.drafts = Caffeine.newBuilder()
                .maximumWeight(HeapShares.MAX_CACHED_WEIGHT / 2)
                .<Signature, Draft>weigher((signature, draft) ->
                        HeapShares.weightOf(draft.plan().plan().heapBytes() + signature.heapBytes()))
                .executor(Runnable::run)
                .build();
    }

    /**
     * Plans a job, which takes a while if its signature is new.
     *
     * @param arguments parameters and options, with keys in lower case
     * @param inputs in the routine's order, then its attachments. More than an operation's own are its next optional or further ones.
     * @throws Problem if the inputs or parameters are not valid
     */
    public BoundPlan plan(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
        return bySignature.get(Signature.of(routine, arguments, inputs));
    }

    /** The same if it takes only a look-up, and otherwise null. */
    public @Nullable BoundPlan cached(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
        BoundPlan known = bySignature.getIfPresent(Signature.of(routine, arguments, inputs));
        if (known != null) {
            lookups.recordHits(1);
        }
        return known;
    }

    public boolean makesDrafts() {
        return !compiler.joining().equals(Joining.NONE);
    }

    /**
     * As {@link #plan}, but with no kernels joined.
     *
     * @param isGoodEnough if it rejects that plan, the draft is the final one
     */
    public Draft draft(
            Routine routine, Map<String, String> arguments, List<InputType> inputs, Predicate<BoundPlan> isGoodEnough) {
        return drafts.get(Signature.of(routine, arguments, inputs), signature -> {
            Lowering lowering = signature.lower();
            Plan known = byGraph.getIfPresent(lowering.graph());
            if (known == null || known.hasFusedKernels()) {
                Compiler.Quick quick = compiler.compileQuickly(lowering.graph());
                BoundPlan apart = lowering.bind(quick.plan());
                if (quick.isFinal()) {
                    known = byGraph.asMap().computeIfAbsent(lowering.graph(), _ -> quick.plan());
                } else if (isGoodEnough.test(apart)) {
                    return new Draft(apart, false);
                }
            }
            BoundPlan bound = known == null ? bind(lowering) : lowering.bind(known);
            bySignature.put(signature, bound);
            return new Draft(bound, true);
        });
    }

    /** The same if it takes only a look-up, and otherwise null. */
    public @Nullable Draft cachedDraft(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
        Draft known = drafts.getIfPresent(Signature.of(routine, arguments, inputs));
        if (known != null) {
            lookups.recordHits(1);
        }
        return known;
    }

    /** As {@link #plan}, with the types of every step. */
    public Explanation explain(Routine routine, Map<String, String> arguments, List<InputType> inputs) {
        Lowering lowering = Signature.of(routine, arguments, inputs).lower();
        return new Explanation(bind(lowering), lowering.steps());
    }

    /** A miss is a graph that had to be compiled. */
    public CacheStats lookups() {
        return lookups.snapshot();
    }

    private BoundPlan bind(Lowering lowering) {
        return lowering.bind(byGraph.get(lowering.graph()));
    }
}
