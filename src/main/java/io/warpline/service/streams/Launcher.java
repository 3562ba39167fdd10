package io.warpline.service.streams;

import io.warpline.engine.memory.Reservation;
import io.warpline.job.JobRequest;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.Tenants;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.admission.PlannedJob;
import io.warpline.service.admission.StackedJobs;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.TensorTable;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Takes one tenant's stacks of records to the engine. Each counts as one job in flight. Its methods block, and fail with a {@link Problem}. */
record Launcher(Admission admission, Lifecycle lifecycle, Tenants tenants, Registries registries, String tenant) {
    /** How many jobs with these types fit a launch. */
    int maxRows(JobRequest request) {
        return planned(request, PlannedJob::maxRows);
    }

    /** The plan of a job that will not run. */
    BoundPlan plan(JobRequest request) {
        return planned(request, PlannedJob::bound);
    }

    /** The outputs live until {@code then} returns. */
    void run(List<JobRequest> rows, BiConsumer<BoundPlan, StackedJobs> then) {
        var _ = lifecycle
                .isolation()
                .runShared(() -> planned(rows.getFirst(), job -> {
                    then.accept(job.bound(), job.runStacked(rows));
                    return job;
                }));
    }

    private <T> T planned(JobRequest request, Function<PlannedJob, T> use) {
        try (Reservation memory = lifecycle.enter(tenants.of(tenant))) {
            TensorTable tensors = registries.tensorsOf(tenant).table();
            return use.apply(admission.plan(
                    request, tenant, memory, name -> tensors.use(name, memory).tensor()));
        } catch (RuntimeException e) {
            throw admission.problemOf(e);
        }
    }
}
