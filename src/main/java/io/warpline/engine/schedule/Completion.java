package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.tensor.Tensor;
import java.util.List;

/**
 * A job's outputs, and how they came about. The outputs live as long as the job's reservation.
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
