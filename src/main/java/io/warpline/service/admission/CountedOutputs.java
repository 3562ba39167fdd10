package io.warpline.service.admission;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.plan.BoundPlan;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** Gives their true lengths to the outputs of a job that has run, and drops the counts. */
record CountedOutputs(Reservation memory, JobLimits limits, BoundPlan bound, KeptOutputs kept) {
    /** Cancelling the result cancels {@code running}. */
    CompletableFuture<Completion> after(CompletableFuture<Completion> running) {
        CompletableFuture<Completion> outcome = new CompletableFuture<>();
        // A kept one that is on the host is copied, which a lane must not wait for.
        Executor executor = task -> {
            if (running.state() == Future.State.SUCCESS
                    && running.resultNow().kept().stream().anyMatch(SharedTensor::isOnHost)) {
                Thread.startVirtualThread(task);
            } else {
                task.run();
            }
        };
        memory.retain();
        var _ = running.whenCompleteAsync(
                (padded, failure) -> {
                    Completion trimmed;
                    try (memory) {
                        if (failure != null) {
                            outcome.completeExceptionally(failure);
                            return;
                        }
                        trimmed = trim(padded);
                    } catch (RuntimeException | OutOfMemoryError e) {
                        outcome.completeExceptionally(e);
                        return;
                    }
                    outcome.complete(trimmed);
                },
                executor);
        var _ = outcome.whenComplete((_, _) -> running.cancel(false));
        return outcome;
    }

    private Completion trim(Completion padded) {
        Iterator<Tensor> downloaded = padded.outputs().iterator();
        Iterator<SharedTensor> stored = padded.kept().iterator();
        List<Tensor> returned = new ArrayList<>();

        for (int position = 0; position < bound.outputNames().size(); position++) {
            if (!kept.positions().contains(position)) {
                returned.add(bound.trueLengths().trim(position, downloaded.next(), padded.outputs()));
                continue;
            }
            SharedTensor tensor = stored.next();
            if (bound.trueLengths().covers(position)) {
                TensorType type = bound.trueLengths().typeOf(position, tensor.type(), padded.outputs());
                tensor.shorten(type, memory.reserveScratch(type.sizeBytes()));
            }
        }
        limits.requireResultWithin(
                returned.stream().mapToLong(output -> output.type().sizeBytes()).sum());
        return new Completion(
                returned,
                padded.kept(),
                padded.deviceId(),
                padded.batchJobs(),
                padded.queueNanos(),
                padded.timings(),
                padded.profile());
    }
}
