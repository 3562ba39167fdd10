package io.warpline.service.admission;

import static java.util.Objects.requireNonNull;

import io.warpline.compiler.Planner;
import io.warpline.engine.Engine;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.job.JobRequest;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.Routine;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Explanation;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobTracker;
import io.warpline.service.registry.NameScope;
import io.warpline.tensor.TensorType;
import io.warpline.wire.JobReader;
import io.warpline.wire.ResolvedHeaders;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads and plans every job, and holds it to the limits. The {@link PlannedJob} then takes it to the engine.
 *
 * <p>An event loop only looks a plan up in the cache. All planning is done by the workers, so it takes a bounded number of threads,
 * and a caller that may block waits for them.
 */
public final class Admission {
    /** Each takes about a microsecond to look up or decode. A saved pipeline can bring thousands with a short body. */
    private static final int MAX_QUICK_INPUTS = 256;

    private final Engine engine;
    private final Planner planner;
    private final JobLimits limits;

    /** Two pools, so that a new small job does not wait for large bodies to be decoded. */
    private final Workers readers = new Workers("reader");

    private final Workers planners = new Workers("planner");

    private final PlanningSemaphore planning = new PlanningSemaphore(2 * Workers.THREADS);
    private final Drafts drafts;

    public Admission(Engine engine, Planner planner, JobLimits limits) {
        this.engine = engine;
        this.planner = planner;
        this.limits = limits;
        this.drafts = new Drafts(engine, planner, planners, planning);
    }

    public JobLimits limits() {
        return limits;
    }

    /** Turns whatever stopped a request into its answer. */
    public Problem problemOf(Throwable failure) {
        return engine.problemOf(failure);
    }

    /** Does work that cannot be done on an event loop. {@code isRead} is whether the job's body has been read already. */
    public <T> CompletableFuture<T> onWorker(String tenant, boolean isRead, Supplier<T> work) {
        return (isRead ? planners : readers).submit(tenant, work);
    }

    /**
     * Plans a job, and checks it against the limits on requests and results. It may block.
     *
     * @param tensors finds a stored tensor, which {@code memory} holds from then on
     */
    public PlannedJob plan(
            JobRequest request, String tenant, Reservation memory, Function<String, SharedTensor> tensors) {
        return requireNonNull(plan(request, tenant, memory, tensors, true, false));
    }

    /**
     * The same for a synchronous job, which may get a {@linkplain Drafts draft}. Unless it {@code mayBlock}, it gives null for a job that it
     * cannot plan in microseconds.
     */
    public @Nullable PlannedJob plan(
            JobRequest request,
            String tenant,
            Reservation memory,
            Function<String, SharedTensor> tensors,
            boolean mayBlock) {
        return plan(request, tenant, memory, tensors, mayBlock, true);
    }

    private @Nullable PlannedJob plan(
            JobRequest request,
            String tenant,
            Reservation memory,
            Function<String, SharedTensor> tensors,
            boolean mayBlock,
            boolean isSynchronous) {
        if (!mayBlock && request.inputCount() > MAX_QUICK_INPUTS) {
            return null;
        }

        Routine routine = request.linked().routine();
        memory.holdOnHeap(routine, routine.heapBytes());
        Map<String, SharedTensor> byName = new HashMap<>();
        // A name that the job uses twice is one version, even if it is replaced in between.
        List<InputType> inputs =
                request.inputTypes(name -> byName.computeIfAbsent(name, tensors).type());
        BoundPlan plan = planner.cached(routine, request.arguments(), inputs);
        if (isSynchronous && drafts.serve(request, plan)) {
            plan = drafts.planOf(request, tenant, inputs, mayBlock);
        } else if (plan == null && mayBlock) {
            plan = planOnWorker(request, tenant, inputs);
        }
        if (plan == null) {
            return null;
        }
        requireOutputs(request.wantedOutputs(), plan.outputNames());
        List<SharedTensor> stored = byName.isEmpty()
                ? List.of()
                : request.storedInputs(plan).stream()
                        .map(name -> requireNonNull(byName.get(name)))
                        .toList();
        PlannedJob job = new PlannedJob(engine, planners, limits, tenant, memory, request, plan, stored);
        limits.requireRequestWithin("Decoded, the inputs have", plan.inputBytes());
        limits.requireResultWithin(job.leastResultBytes());
        memory.holdOnHeap(plan.plan(), plan.plan().heapBytes());
        return job;
    }

    /** Reads and plans a job that may run later, elsewhere or twice. It may block, and may overwrite {@code body}. */
    public PlannedJob planBackground(
            ResolvedHeaders headers, MemorySegment body, NameScope scope, JobTracker tracker, Reservation memory) {
        JobRequest request = JobReader.read(headers, body, scope);
        tracker.setLabel(request.linked().label());
        if (request.options().keeping().isPresent()) {
            throw Problem.invalid(
                    "The option 'store' keeps outputs in one process, so only a synchronous HTTP job may have it. Leave it out.");
        }
        if (request.options().isProfiled()) {
            throw Problem.invalid("Only a synchronous HTTP job may have the option 'profile'. Leave it out.");
        }
        return plan(request, tracker.tenant().name(), memory, name -> scope.tensor(name, memory));
    }

    /** Reads and plans a job whose inputs may have only a type, and runs nothing. It blocks. */
    public PlanReport explain(
            ResolvedHeaders headers,
            MemorySegment body,
            String tenant,
            LinkedRoutine.Library library,
            Function<String, TensorType> stored) {
        return (headers.isQuickToRead(body) ? planners : readers).call(tenant, () -> {
            JobRequest request = JobReader.readToPlan(headers, body, library);
            Routine routine = request.linked().routine();
            List<InputType> inputs = request.inputTypes(stored);
            Explanation explanation =
                    planning.run(routine, () -> planner.explain(routine, request.arguments(), inputs));
            KeptOutputs kept = KeptOutputs.of(request.options(), explanation.plan());
            return new PlanReport(
                    explanation, engine.estimate(explanation.plan().plan(), kept.positions()));
        });
    }

    /** Throws the {@link Problem} of a job that cannot be planned. It may block. */
    public void requirePlannable(String tenant, JobRequest request, Function<String, TensorType> stored) {
        var _ = planOnWorker(request, tenant, request.inputTypes(stored));
    }

    /** Throws a {@link Problem} unless each of {@code wanted} is one of a job's outputs. */
    static void requireOutputs(Set<String> wanted, List<String> outputs) {
        if (wanted.isEmpty()) {
            return;
        }
        Set<String> known = Set.copyOf(outputs);
        for (String name : wanted) {
            if (!known.contains(name)) {
                throw Names.unknown(Code.INVALID_ARGUMENT, "output", name, outputs);
            }
        }
    }

    private BoundPlan planOnWorker(JobRequest request, String tenant, List<InputType> inputs) {
        Routine routine = request.linked().routine();
        return planners.call(
                tenant, () -> planning.run(routine, () -> planner.plan(routine, request.arguments(), inputs)));
    }
}
