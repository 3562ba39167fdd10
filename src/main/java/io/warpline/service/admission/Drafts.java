package io.warpline.service.admission;

import io.warpline.compiler.Draft;
import io.warpline.compiler.Planner;
import io.warpline.engine.Engine;
import io.warpline.engine.Estimate;
import io.warpline.job.JobOptions;
import io.warpline.job.JobRequest;
import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Spares a new graph the wait for its fused kernels. Until those are compiled, it runs on a draft, in which every kernel is by itself.
 *
 * <p>A draft may add in another order. So it is only for a client that sends its steps along and waits for the answer. Single operations,
 * saved pipelines and jobs that may run twice always get the final plan.
 */
final class Drafts {
    /** Compiling takes about this long, so a slower draft is not worth running. */
    private static final double MAX_DEVICE_SECONDS = 0.5;

    /** Of final plans that are being made and compiled. Past it, a later use of a draft asks again. */
    private static final int MAX_REPLACED_AT_ONCE = 4;

    private final Engine engine;
    private final Planner planner;
    private final Workers planners;
    private final PlanningSemaphore planning;
    private final Semaphore replacing = new Semaphore(MAX_REPLACED_AT_ONCE);

    Drafts(Engine engine, Planner planner, Workers planners, PlanningSemaphore planning) {
        this.engine = engine;
        this.planner = planner;
        this.planners = planners;
        this.planning = planning;
    }

    /** Of a synchronous job. {@code known} is its final plan, if that is cached. */
    boolean serve(JobRequest request, @Nullable BoundPlan known) {
        JobOptions options = request.options();
        return planner.makesDrafts()
                && !options.waitsForKernels()
                && !options.isProfiled()
                && request.linked().revision() == null
                && !(request.linked().routine() instanceof Operation)
                && (known == null
                        || (known.plan().hasFusedKernels()
                                && !engine.isCompiled(known.plan(), keptOf(request, known), options)));
    }

    /** Null if that would take long, unless it {@code mayBlock}. */
    @Nullable
    BoundPlan planOf(JobRequest request, String tenant, List<InputType> inputs, boolean mayBlock) {
        Routine routine = request.linked().routine();
        Draft draft = planner.cachedDraft(routine, request.arguments(), inputs);
        if (draft == null && mayBlock) {
            draft = planners.call(
                    tenant,
                    () -> planning.run(
                            routine, () -> planner.draft(routine, request.arguments(), inputs, this::isQuick)));
        }
        if (draft != null && draft.beginReplacing()) {
            replace(draft, request, tenant, inputs);
        }
        return draft == null ? null : draft.plan();
    }

    /** One that fails is not tried again. */
    private void replace(Draft draft, JobRequest request, String tenant, List<InputType> inputs) {
        Routine routine = request.linked().routine();
        Set<Integer> kept = keptOf(request, draft.plan());
        if (!replacing.tryAcquire()) {
            draft.endReplacing();
            return;
        }
        var _ = planners.submit(
                        tenant, () -> planning.run(routine, () -> planner.plan(routine, request.arguments(), inputs)))
                .thenCompose(fused -> engine.compile(fused.plan(), kept, tenant, request.options()))
                .whenComplete((_, failure) -> {
                    replacing.release();
                    if (failure == null) {
                        draft.endReplacing();
                    } else {
                        var _ = engine.problemOf(failure);
                    }
                });
    }

    /** Apart, kernels may need far more memory between them. */
    private boolean isQuick(BoundPlan draft) {
        try {
            Estimate estimate = engine.estimate(draft.plan(), Set.of());
            return estimate.parts() == 1
                    && estimate.instructionSeconds().stream()
                                    .mapToDouble(Double::doubleValue)
                                    .sum()
                            <= MAX_DEVICE_SECONDS;
        } catch (Problem _) {
            return false;
        }
    }

    private static Set<Integer> keptOf(JobRequest request, BoundPlan plan) {
        return KeptOutputs.of(request.options(), plan).positions();
    }
}
