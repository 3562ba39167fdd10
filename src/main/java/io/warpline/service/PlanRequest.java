package io.warpline.service;

import io.warpline.problem.Problem;
import io.warpline.service.accounting.Tenant;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.admission.PlanReport;
import io.warpline.service.registry.PipelineRegistry;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.TensorTable;
import io.warpline.wire.JobHeaders;
import java.lang.foreign.MemorySegment;

/** A request to hear how a job would run. It does not count as a job. */
public final class PlanRequest extends RequestScope {
    private final Registries registries;

    PlanRequest(Admission admission, Lifecycle lifecycle, Tenant tenant, Registries registries) {
        super(admission, lifecycle, tenant);
        this.registries = registries;
    }

    /** The job's inputs may have only a dtype and a shape. It blocks, and throws the {@link Problem} of a job that is not valid. */
    public PlanReport explain(JobHeaders headers, MemorySegment body) {
        PipelineRegistry pipelines = registries.pipelinesOf(tenant.name());
        TensorTable tensors = registries.tensorsOf(tenant.name()).table();
        return admission.explain(headers.resolveIn(pipelines), body, tenant.name(), pipelines, tensors::typeOf);
    }
}
