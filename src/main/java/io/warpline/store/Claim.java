package io.warpline.store;

import io.warpline.problem.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A replica's right to run a job. It lapses with the replica's lease, and a later claim has a higher {@code attempt}.
 *
 * @param crashes how often the job was running alone when a process died
 * @param intactOrder null if it is damaged
 * @param reservedBytes the room that is kept for its result
 */
public record Claim(
        long seq,
        String id,
        String tenant,
        String operation,
        Instant acceptedAt,
        int attempt,
        int crashes,
        @Nullable JobOrder intactOrder,
        Payload body,
        long reservedBytes) {
    /** Throws a {@link Problem} if it is damaged. */
    public JobOrder order() {
        if (intactOrder == null) {
            throw Damage.ofJob(id, "record", Details.UNREADABLE);
        }
        return intactOrder;
    }

    public JobOrder.@Nullable Trace trace() {
        return intactOrder == null ? null : intactOrder.trace();
    }
}
