package io.warpline.service.admission;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Futures;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.engine.schedule.Job;
import io.warpline.job.JobRequest;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Jobs that differ only in the elements of their inputs, and run as one launch. Each succeeds or fails by itself. */
public final class StackedJobs {
    private final BoundPlan bound;
    private final Job job;
    private final @Nullable Problem[] failures;
    private @Nullable Completion completion;

    StackedJobs(BoundPlan bound, Job job, int count) {
        this.bound = bound;
        this.job = job;
        this.failures = new Problem[count];
    }

    /** Decodes each job's inputs into its row, and waits for the launch. Throws a {@link Problem} if that fails, or if its only row does. */
    void run(List<JobRequest> requests, List<SharedTensor> stored, Reservation memory) {
        List<MemorySegment> stacks = bound.plan().uploads().stream()
                .map(buffer -> memory.allocate(job.rows * buffer.sizeBytes()))
                .toList();
        int sound = -1;
        for (int row = 0; row < requests.size(); row++) {
            try {
                requests.get(row).loadInto(bound, rowOf(stacks, row));
                sound = row;
            } catch (Problem problem) {
                failures[row] = problem;
            }
        }
        if (sound < 0) {
            return;
        }
        // Padding and rows that could not be read run too. Zeros might keep a loop going to its last trip, so they
        // repeat a real job.
        MemorySegment[] model = rowOf(stacks, sound);
        for (int row = 0; row < job.rows; row++) {
            if (row >= failures.length || failures[row] != null) {
                MemorySegment[] spare = rowOf(stacks, row);
                for (int upload = 0; upload < spare.length; upload++) {
                    spare[upload].copyFrom(model[upload]);
                }
            }
        }
        completion = Futures.join(job.submit(stacks, stored, bound.checkedSteps()));
    }

    /** One job's, which live as long as the reservation. Throws its {@link Problem} if it has failed. */
    public List<Tensor> outputsOf(int row) {
        Problem failure = failures[row];
        if (failure != null) {
            throw failure;
        }
        List<Tensor> padded = job.rows == 1 ? requireNonNull(completion).outputs() : job.outputsOfRow(row);
        return bound.trueLengths().trim(padded);
    }

    private MemorySegment[] rowOf(List<MemorySegment> stacks, int row) {
        MemorySegment[] uploads = new MemorySegment[stacks.size()];
        for (int upload = 0; upload < uploads.length; upload++) {
            long sizeBytes = bound.plan().uploads().get(upload).sizeBytes();
            uploads[upload] = stacks.get(upload).asSlice(row * sizeBytes, sizeBytes);
        }
        return uploads;
    }
}
