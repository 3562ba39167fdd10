package io.warpline.job;

import io.warpline.tensor.Tensor;
import java.util.List;

/** The outputs of a job, which live as long as its memory, and the names they go by. */
public record JobResult(String id, String deviceId, List<String> names, List<Tensor> outputs) {}
