package io.warpline.service.accounting;

/** Hears when each job is accepted and how it ends, once each, on any thread. A client that waits has its answer only afterwards. */
public interface JobListener {
    /** {@code tenant} is its label. */
    default void jobAccepted(JobSource source, String tenant) {}

    void jobEnded(JobReport report);
}
