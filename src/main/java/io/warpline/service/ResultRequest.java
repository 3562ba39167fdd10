package io.warpline.service;

/** A request for an asynchronous job's result. */
public final class ResultRequest extends RequestScope {
    ResultRequest(JobService service, String tenant) {
        super(service, tenant);
    }

    /** The outputs live until the request is closed. It blocks, and throws the problem of a job that has no result. */
    public BackgroundJob.Succeeded read(String id) {
        return service.asyncJobsOf(tenant).result(id, lease());
    }

    /** Call it once all of the result has left. */
    public void markDelivered(String id) {
        service.asyncJobsOf(tenant).markFetched(id);
    }
}
