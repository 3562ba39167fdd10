package io.warpline.service;

import io.warpline.tensor.Tensor;
import io.warpline.wire.LoneTensor;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.json.SavedPipelineReader;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A request that saves a tensor or a pipeline, or reads a tensor. All three block. */
public final class RegistryRequest extends RequestScope {
    /** A stored tensor and its elements, which live until the request is closed. */
    public record Reading(StoredTensor entry, Tensor tensor) {}

    RegistryRequest(JobService service, String tenant) {
        super(service, tenant);
    }

    public Saved<StoredTensor> saveTensor(
            String name, ResolvedHeaders resolved, MemorySegment body, Precondition condition) {
        TensorRegistry registry = service.registries.tensorsOf(tenant);
        registry.require(name, condition);
        LoneTensor tensor = LoneTensor.read(resolved, body);
        service.limits.requireRequestWithin(
                "Decoded, the tensor has", tensor.type().sizeBytes());
        registry.requireRoom(List.of(name), List.of(tensor.type()));
        Saved<StoredTensor> saved = registry.save(name, tensor.load(lease()), condition);
        service.registries.awaitReplicas();
        return saved;
    }

    public Saved<SavedPipeline> savePipeline(String name, MemorySegment body, Precondition condition) {
        PipelineRegistry registry = service.registries.pipelinesOf(tenant);
        registry.require(name, condition);
        Saved<SavedPipeline> saved = registry.save(name, SavedPipelineReader.compact(body), condition);
        service.registries.awaitReplicas();
        return saved;
    }

    public Reading readTensor(String name) {
        StoredTensor entry = service.registries.tensorsOf(tenant).use(name, lease());
        return new Reading(entry, new Tensor(entry.type(), entry.tensor.data()));
    }
}
