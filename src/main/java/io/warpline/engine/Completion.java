package io.warpline.engine;

import io.warpline.device.Lane;
import io.warpline.tensor.Tensor;
import java.util.List;

/**
 * A job's outputs, and how they came about. The outputs live as long as the job's lease.
 *
 * @param outputs none if the job keeps them
 * @param kept the outputs of a job that keeps them
 * @param deviceId several, with commas, if it was split
 * @param batchJobs how many jobs shared the launch
 * @param timings added up over its parts
 */
public record Completion(
        List<Tensor> outputs,
        List<SharedTensor> kept,
        String deviceId,
        int batchJobs,
        long queueNanos,
        Lane.Timings timings) {}
