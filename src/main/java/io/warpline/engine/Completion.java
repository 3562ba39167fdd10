package io.warpline.engine;

import io.warpline.device.Lane;
import io.warpline.tensor.Tensor;
import java.util.List;

/**
 * A job's outputs, and how they came about. The outputs live as long as the job's lease.
 *
 * @param batchJobs how many jobs shared the launch
 */
public record Completion(List<Tensor> outputs, String deviceId, int batchJobs, long queueNanos, Lane.Timings timings) {}
