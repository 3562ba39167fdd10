package io.warpline.service.admission;

import io.warpline.engine.Engine;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.plan.BoundPlan;
import io.warpline.tensor.Tensor;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Gives their true lengths to the outputs of a job that has run, and drops the counts. */
record CountedOutputs(Engine engine, Reservation memory, JobLimits limits, BoundPlan bound, KeptOutputs kept) {
    /** Cancelling the result cancels {@code running}. */
    CompletableFuture<Completion> after(CompletableFuture<Completion> running) {
        CompletableFuture<Completion> outcome = new CompletableFuture<>();
        // A kept one is copied, which a lane must not wait for.
        Executor executor = kept.onDevice().equals(kept.positions()) ? Runnable::run : Thread::startVirtualThread;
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
        Iterator<SharedTensor> onDevice = padded.kept().iterator();
        List<Tensor> returned = new ArrayList<>();
        List<SharedTensor> stored = new ArrayList<>();
        for (int position = 0; position < bound.outputNames().size(); position++) {
            if (kept.onDevice().contains(position)) {
                stored.add(onDevice.next());
                continue;
            }
            Tensor output = bound.trueLengths().trim(position, downloaded.next(), padded.outputs());
            if (kept.positions().contains(position)) {
                stored.add(shared(output));
            } else {
                returned.add(output);
            }
        }
        limits.requireResultWithin(
                returned.stream().mapToLong(output -> output.type().sizeBytes()).sum());
        return new Completion(
                returned,
                stored,
                padded.deviceId(),
                padded.batchJobs(),
                padded.queueNanos(),
                padded.timings(),
                padded.profile());
    }

    private SharedTensor shared(Tensor output) {
        SharedTensor tensor = memory.attach(
                engine.share(output.type(), memory.reserveScratch(output.type().sizeBytes())));
        tensor.data().copyFrom(output.data());
        return tensor;
    }
}
