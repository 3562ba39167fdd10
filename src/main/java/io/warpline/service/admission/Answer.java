package io.warpline.service.admission;

import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobResult;
import io.warpline.plan.BoundPlan;
import io.warpline.service.registry.StoredTensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's result, and how it came about.
 *
 * @param kept what became of each output, if the answer only refers to them
 * @param revision of the saved pipeline that it ran
 * @param plan null if the result comes from the store
 */
public record Answer(
        JobResult result,
        List<StoredTensor> kept,
        Completion completion,
        @Nullable String revision,
        @Nullable BoundPlan plan) {}
