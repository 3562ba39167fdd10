package io.warpline.store;

import java.time.Instant;

/**
 * A replica's right to run a job. It lapses with the replica's lease, and a later claim has a higher {@code attempt}.
 *
 * @param deaths how often the job was running alone when a process died
 */
public record Claim(
        long seq,
        String id,
        String tenant,
        String operation,
        Instant acceptedAt,
        int attempt,
        int deaths,
        JobOrder order,
        Payload body) {}
