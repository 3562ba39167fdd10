package io.warpline.service.admission;

import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;

/** What one job may bring and produce, and what each tenant may hold: bytes of stored tensors, and a share of what is in flight. */
public record JobLimits(long maxRequestBytes, long maxResultBytes, long maxStoredBytes, int tenantPercent) {
    public void requireRequestWithin(String subject, long sizeBytes) {
        requireWithin(subject, sizeBytes, maxRequestBytes, "WARPLINE_MAX_REQUEST_SIZE");
    }

    void requireResultWithin(long sizeBytes) {
        requireWithin("The result would have", sizeBytes, maxResultBytes, "WARPLINE_MAX_RESULT_SIZE");
    }

    private static void requireWithin(String subject, long sizeBytes, long limitBytes, String setting) {
        if (sizeBytes > limitBytes) {
            throw Problem.tooLarge(
                    "%s %d bytes or more, and the limit is %d (%s). Send a smaller batch, or raise %s.",
                    subject, sizeBytes, limitBytes, ByteSizes.describe(limitBytes), setting);
        }
    }
}
