package io.warpline.service;

import io.warpline.service.accounting.Tenant;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.background.AsyncJobs;
import io.warpline.service.background.BackgroundJob;

/** A request for an asynchronous job's result. */
public final class ResultRequest extends RequestScope {
    private final AsyncJobs jobs;

    ResultRequest(Admission admission, Lifecycle lifecycle, Tenant tenant, AsyncJobs jobs) {
        super(admission, lifecycle, tenant);
        this.jobs = jobs;
    }

    /** The outputs live until the request is closed. It blocks, and throws the problem of a job that has no result. */
    public BackgroundJob.Succeeded read(String id) {
        return jobs.result(id, memory());
    }

    /** Call it once all of the result has left. */
    public void markDelivered(String id) {
        jobs.markFetched(id);
    }
}
