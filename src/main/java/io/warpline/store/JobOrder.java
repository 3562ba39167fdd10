package io.warpline.store;

import io.warpline.job.TraceContext;
import io.warpline.wire.JobHeaders;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is stored beside a job's body. It is JSON there, so its names are part of the store's format.
 *
 * @param pipelines the version of each that the job was accepted with, by name, as with {@code tensors}
 */
public record JobOrder(
        JobHeaders heading,
        Map<String, String> pipelines,
        Map<String, String> tensors,
        @Nullable TraceContext trace) {}
