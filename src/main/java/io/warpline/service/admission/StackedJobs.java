package io.warpline.service.admission;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Futures;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.engine.schedule.Job;
import io.warpline.job.JobRequest;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Buffer;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Jobs that differ only in the elements of their inputs, and run as one launch. Each succeeds or fails by itself. */
public final class StackedJobs {
    private final BoundPlan bound;
    private final Job job;
    private final @Nullable Problem[] failures;
    private @Nullable Completion completion;

    StackedJobs(BoundPlan bound, Job job, int rows) {
        this.bound = bound;
        this.job = job;
        this.failures = new Problem[rows];
    }

    /** Decodes each job's inputs into its row, and waits for the launch. Throws a {@link Problem} if that fails, or if a lone job does. */
    void run(List<JobRequest> requests, List<SharedTensor> stored, Reservation memory) {
        List<Buffer> buffers = bound.plan().uploads();
        List<MemorySegment> stacks = buffers.stream()
                .map(buffer -> memory.allocate(requests.size() * buffer.sizeBytes()))
                .toList();
        MemorySegment[] targets = new MemorySegment[stacks.size()];
        for (int row = 0; row < requests.size(); row++) {
            for (int upload = 0; upload < targets.length; upload++) {
                long sizeBytes = buffers.get(upload).sizeBytes();
                targets[upload] = stacks.get(upload).asSlice(row * sizeBytes, sizeBytes);
            }
            try {
                requests.get(row).loadInto(bound, targets);
            } catch (Problem problem) {
                failures[row] = problem;
                // The row runs all the same, and must not do so on what the memory last held.
                Stream.of(targets).forEach(target -> target.fill((byte) 0));
            }
        }
        if (Stream.of(failures).allMatch(Objects::nonNull)) {
            return;
        }
        completion = Futures.join(job.submit(stacks, stored, bound.checkedSteps()));
    }

    /** One job's, which live as long as the reservation. Throws its {@link Problem} if it has failed. */
    public List<Tensor> outputsOf(int row) {
        Problem failure = failures[row];
        if (failure != null) {
            throw failure;
        }
        List<Tensor> padded = failures.length == 1 ? requireNonNull(completion).outputs() : job.outputsOfRow(row);
        return bound.trueLengths().isEmpty()
                ? padded
                : IntStream.range(0, bound.outputNames().size())
                        .mapToObj(position -> bound.trueLengths().trim(position, padded.get(position), padded))
                        .toList();
    }
}
