package io.warpline.service;

import io.warpline.engine.memory.HostBuffer;
import io.warpline.engine.memory.Reservation;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.Tenant;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Lifecycle;
import org.jspecify.annotations.Nullable;

/**
 * The place of a request that carries tensors, from its first byte until its answer has left. It owns the request's memory.
 *
 * <p>It belongs to its front door's thread. Only what may block runs elsewhere, under a {@link #hold}.
 */
public abstract sealed class RequestScope implements AutoCloseable
        permits Submission, PlanRequest, RegistryRequest, ResultRequest {
    final Admission admission;
    final Lifecycle lifecycle;
    final Tenant tenant;
    private @Nullable Reservation reservation;
    private volatile boolean closed;

    RequestScope(Admission admission, Lifecycle lifecycle, Tenant tenant) {
        this.admission = admission;
        this.lifecycle = lifecycle;
        this.tenant = tenant;
    }

    public final long maxBodyBytes() {
        return admission.limits().maxRequestBytes();
    }

    /**
     * The first stage of admission: a place among the jobs in flight, and room for the body. It never blocks.
     *
     * @throws Problem if the body is too large, or the service is full or stopping
     */
    public final HostBuffer reserveBody(long sizeBytes) {
        admission.limits().requireRequestWithin("The body has", sizeBytes);
        return memory().reserve(sizeBytes);
    }

    /** Frees a buffer that the body has outgrown. */
    public final void free(HostBuffer buffer) {
        memory().free(buffer);
    }

    /** Keeps the memory for another thread, even past {@link #close}, until the returned reservation is closed. */
    public final Reservation hold() {
        Reservation held = memory();
        held.retain();
        return held;
    }

    /** Ends the request without a result, closes the scope, and returns what to tell the client. */
    public Problem fail(Throwable failure) {
        close();
        return admission.problemOf(failure);
    }

    public final boolean isClosed() {
        return closed;
    }

    /** Lets go of the memory. Closing again does nothing. */
    @Override
    public void close() {
        boolean wasOpen = !closed;
        closed = true;
        if (wasOpen && reservation != null) {
            reservation.close();
        }
    }

    /** The first call takes the place. */
    final Reservation memory() {
        if (reservation == null) {
            reservation = lifecycle.enter(tenant);
        }
        return reservation;
    }
}
