package io.warpline.service;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.engine.schedule.Job;
import io.warpline.job.JobOptions;
import io.warpline.job.JobRequest;
import io.warpline.job.JobResult;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.InputType;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.wire.npy.NpyFiles;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A job that has been read and found valid, whatever door it came through. Its tensors are not yet decoded. */
final class PlannedJob {
    final Plan plan;
    final JobOptions options;
    private final JobService service;
    private final String tenant;
    private final Reservation memory;
    private final JobRequest request;
    private final List<SharedTensor> stored = new ArrayList<>();

    /**
     * Plans the job, and checks it against the limits on requests and results.
     *
     * @param tensors finds a stored tensor, which {@code memory} holds from then on
     */
    PlannedJob(
            JobService service,
            String tenant,
            Reservation memory,
            JobRequest request,
            Function<String, SharedTensor> tensors) {
        this.service = service;
        this.tenant = tenant;
        this.memory = memory;
        this.request = request;
        this.options = request.options();
        Map<String, SharedTensor> byName = new HashMap<>();
        List<InputType> inputs = request.inputTypes(name -> {
            // A name that the job uses twice is one version, even if it is replaced in between.
            stored.add(byName.computeIfAbsent(name, tensors));
            return stored.getLast().type();
        });
        this.plan = service.planner.plan(request.linked().routine(), request.arguments(), inputs);
        request.wantedOutputs().forEach(name -> Names.matchExactly("output", name, plan.outputNames()));
        service.limits.requireRequestWithin("Decoded, the inputs have", Buffer.totalBytes(plan.uploads()));
        if (options.keeping().isEmpty()) {
            service.limits.requireResultWithin(resultBytes());
        }
    }

    LinkedRoutine linked() {
        return request.linked();
    }

    /** Of its inputs and outputs on the host. */
    long sizeBytes() {
        return Buffer.totalBytes(plan.uploads()) + resultBytes();
    }

    /** Of its outputs as the store keeps them. */
    long storedResultBytes() {
        return plan.outputs().stream()
                .mapToLong(output -> NpyFiles.sizeOf(output.type()))
                .sum();
    }

    /** For a job that may run later, or elsewhere. */
    void refuseKeeping() {
        if (options.keeping().isPresent()) {
            throw Problem.invalid(
                    "The option 'store' keeps outputs in one process, so only a synchronous HTTP job may have it. Leave it out.");
        }
    }

    /** Finds whatever would refuse the job later, short of running it. */
    void check() {
        try {
            var _ = service.engine.admit(plan, kept(), memory, tenant, options);
        } catch (Problem problem) {
            if (!problem.code().isRetryable()) {
                throw problem;
            }
        }
        var _ = load();
    }

    /** Admits what the plan needs, decodes the inputs and queues the job. {@code waited} counts against its timeout. */
    CompletableFuture<Completion> submit(Duration waited) {
        Job job = service.engine.admit(plan, kept(), memory, tenant, options.after(waited));
        return job.submit(load(), stored);
    }

    JobResult resultOf(String id, Completion completion) {
        return new JobResult(id, completion.deviceId(), plan.outputNames(), completion.outputs());
    }

    private Set<Integer> kept() {
        return options.keeping().isEmpty()
                ? Set.of()
                : Set.copyOf(IntStream.range(0, plan.outputs().size()).boxed().toList());
    }

    private List<MemorySegment> load() {
        return request.load(position -> plan.inputs().get(position).buffer().dtype(), memory);
    }

    private long resultBytes() {
        long resultBytes = 0;
        for (Plan.Output output : plan.outputs()) {
            resultBytes += output.type().sizeBytes();
        }
        return resultBytes;
    }
}
