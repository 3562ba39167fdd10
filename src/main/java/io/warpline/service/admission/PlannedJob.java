package io.warpline.service.admission;

import io.warpline.engine.Engine;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.engine.schedule.Job;
import io.warpline.job.Destination;
import io.warpline.job.JobOptions;
import io.warpline.job.JobRequest;
import io.warpline.job.JobResult;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import io.warpline.problem.Problem;
import io.warpline.service.registry.StoredTensor;
import io.warpline.wire.npy.NpyFiles;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A job that has been read and found valid. Its tensors are not decoded until the engine has admitted it. */
public final class PlannedJob {
    private final Engine engine;
    private final Workers workers;
    private final JobLimits limits;
    private final String tenant;
    private final Reservation memory;
    private final JobRequest request;
    private final BoundPlan bound;
    private final Plan plan;
    private final List<SharedTensor> stored;
    private final KeptOutputs kept;
    private final List<Destination.Place> places;

    /** {@code stored} has a tensor for each of the plan's stored inputs. */
    PlannedJob(
            Engine engine,
            Workers workers,
            JobLimits limits,
            String tenant,
            Reservation memory,
            JobRequest request,
            BoundPlan bound,
            List<SharedTensor> stored) {
        this.engine = engine;
        this.workers = workers;
        this.limits = limits;
        this.tenant = tenant;
        this.memory = memory;
        this.request = request;
        this.bound = bound;
        this.plan = bound.plan();
        this.stored = stored;
        this.kept = KeptOutputs.of(request.options(), bound);
        this.places = SharedOutputs.of(request.destination(), bound, kept);
    }

    public JobOptions options() {
        return request.options();
    }

    public KeptOutputs kept() {
        return kept;
    }

    /** Of its inputs and outputs on the host. */
    public long sizeBytes() {
        return bound.inputBytes()
                + Buffer.totalBytes(
                        plan.outputs().stream().map(Plan.Output::buffer).toList())
                - kept.sizeBytes();
    }

    /** The most that its outputs can take as the store keeps them. */
    public long storedResultBytes() {
        long headerBytes = 0;
        long dataBytes = 0;
        for (Plan.Output output : plan.outputs().subList(0, bound.outputNames().size())) {
            headerBytes += NpyFiles.sizeOf(output.type()) - output.type().sizeBytes();
            dataBytes += output.type().sizeBytes();
        }
        return headerBytes + Math.min(dataBytes, limits.maxResultBytes());
    }

    /** Finds whatever would refuse the job later, short of running it. It may block. */
    public void check() {
        try {
            var _ = admit(options());
        } catch (Problem problem) {
            if (!problem.code().isRetryable()) {
                throw problem;
            }
        }
        var _ = load();
    }

    /** Admits what the plan needs, decodes the inputs and queues the job. {@code waited} counts against its timeout. It may block. */
    public CompletableFuture<Completion> submit(Duration waited) {
        return queue(admit(options().after(waited)));
    }

    /** The same for an event loop. Null, with nothing done, if the engine has yet to work out how the plan runs. */
    public @Nullable CompletableFuture<Completion> submitIfLoaded() {
        Job job = engine.admitIfLoaded(plan, outputs(), memory, tenant, options());
        return job == null ? null : queue(job);
    }

    public BoundPlan bound() {
        return bound;
    }

    /** How many jobs like this one fit a launch. It may block. */
    public int maxRows() {
        return engine.maxRowsOf(plan);
    }

    /** Runs up to so many jobs in the place of this one, and waits. Their inputs must have the types of its own. */
    public StackedJobs runStacked(List<JobRequest> rows) {
        StackedJobs stack =
                new StackedJobs(bound, engine.admitStack(plan, rows.size(), memory, tenant, options()), rows.size());
        stack.run(rows, stored, memory);
        return stack;
    }

    /** {@code entries} are what became of the outputs that it {@linkplain #kept keeps}. */
    public Answer answer(String id, Completion completion, List<StoredTensor> entries) {
        List<String> names = bound.outputNames();
        boolean returnsOthers = options().keeping().orElse(null) instanceof JobOptions.KeepSome;
        if (returnsOthers) {
            names = IntStream.range(0, names.size())
                    .filter(position -> !kept.positions().contains(position))
                    .mapToObj(names::get)
                    .toList();
        }
        return new Answer(
                new JobResult(id, completion.deviceId(), names, completion.outputs()),
                returnsOthers ? List.of() : entries,
                places,
                completion,
                request.linked().revision(),
                bound);
    }

    /** Of the outputs that go to the client. Those whose length depends on the data count once it is known. */
    long leastResultBytes() {
        long resultBytes = 0;
        for (int position = 0; position < bound.outputNames().size(); position++) {
            resultBytes += bound.leastTypeOf(position).sizeBytes();
        }
        return resultBytes - kept.sizeBytes();
    }

    private CompletableFuture<Completion> queue(Job job) {
        CompletableFuture<Completion> running = job.submit(load(), stored, bound.checkedSteps());
        return bound.trueLengths().isEmpty() ? running : new CountedOutputs(memory, limits, bound, kept).after(running);
    }

    private Job admit(JobOptions options) {
        Job job = engine.admitIfLoaded(plan, outputs(), memory, tenant, options);
        return job != null ? job : workers.call(tenant, () -> engine.admit(plan, outputs(), memory, tenant, options));
    }

    private Engine.Outputs outputs() {
        return new Engine.Outputs(
                kept.positions(),
                places.isEmpty()
                        ? List.of()
                        : places.stream().map(place -> place.range().memory()).toList());
    }

    private List<MemorySegment> load() {
        return request.load(bound, memory);
    }
}
