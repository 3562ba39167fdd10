package io.warpline.service;

import io.warpline.engine.memory.MemoryFile;
import io.warpline.service.accounting.Tenant;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.registry.PipelineRegistry;
import io.warpline.service.registry.Precondition;
import io.warpline.service.registry.RegionRegistry;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.Saved;
import io.warpline.service.registry.SavedPipeline;
import io.warpline.service.registry.StoredTensor;
import io.warpline.service.registry.TensorRegistry;
import io.warpline.tensor.Tensor;
import io.warpline.wire.LoneTensor;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.json.SavedPipelineReader;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A request that saves a tensor or a pipeline, reads a tensor, or shares a region. All four block. */
public final class RegistryRequest extends RequestScope {
    /** A stored tensor and its elements, which live until the request is closed. */
    public record Reading(StoredTensor entry, Tensor tensor) {}

    private final Registries registries;

    RegistryRequest(Admission admission, Lifecycle lifecycle, Tenant tenant, Registries registries) {
        super(admission, lifecycle, tenant);
        this.registries = registries;
    }

    public Saved<StoredTensor> saveTensor(
            String name, ResolvedHeaders resolved, MemorySegment body, Precondition condition) {
        TensorRegistry registry = registries.tensorsOf(tenant.name());
        registry.require(name, condition);
        LoneTensor tensor = LoneTensor.read(resolved, body);
        admission
                .limits()
                .requireRequestWithin("Decoded, the tensor has", tensor.type().sizeBytes());
        registry.table().requireRoom(List.of(name), List.of(tensor.type()));
        Saved<StoredTensor> saved = registry.save(name, tensor.load(memory()), condition);
        registries.awaitReplicas();
        return saved;
    }

    public Saved<SavedPipeline> savePipeline(String name, MemorySegment body, Precondition condition) {
        PipelineRegistry registry = registries.pipelinesOf(tenant.name());
        registry.require(name, condition);
        Saved<SavedPipeline> saved = registry.save(name, SavedPipelineReader.compact(body), condition);
        registries.awaitReplicas();
        return saved;
    }

    /** Closes the file. The caller owns the entry. */
    public RegionRegistry.Entry shareRegion(MemoryFile file) {
        try (file) {
            return registries.regions().add(tenant.name(), tenant.memory().map(file));
        }
    }

    public Reading readTensor(String name) {
        StoredTensor entry = registries.tensorsOf(tenant.name()).table().use(name, memory());
        return new Reading(entry, new Tensor(entry.type(), entry.tensor().data()));
    }
}
