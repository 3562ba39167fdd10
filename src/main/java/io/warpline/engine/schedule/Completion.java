package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's outputs, and how they came about. The outputs live as long as the job's reservation.
 *
 * @param outputs those that it returns, in their order
 * @param kept those that it stores, in their order
 * @param deviceId several, with commas, if it was split
 * @param batchJobs how many jobs were merged with it, itself included
 * @param timings added up over its parts
 * @param profile null unless the job asked for it
 */
public record Completion(
        List<Tensor> outputs,
        List<SharedTensor> kept,
        String deviceId,
        int batchJobs,
        long queueNanos,
        Lane.Timings timings,
        @Nullable JobProfile profile) {}
