package io.warpline.service;

import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's result, and how it came about.
 *
 * @param kept what became of each output, if the job stores them
 * @param revision of the saved pipeline that it ran
 */
public record Answer(
        JobResult result,
        List<StoredTensor> kept,
        Completion completion,
        @Nullable String revision) {}
