package io.warpline.cuda.driver;

import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A point in a stream's work, which the host can wait for and time. */
public final class Event implements AutoCloseable {
    private final CUevent handle = new CUevent();

    /** A wait for it spins, which burns a core, unless it {@code sleeps}. */
    public Event(boolean sleeps) {
        this(sleeps ? CUevent_flags.CU_EVENT_BLOCKING_SYNC : 0);
    }

    private Event(int flags) {
        Driver.check(JCudaDriver.cuEventCreate(handle, flags));
    }

    /** One that cannot be timed, and costs the device less. */
    public static Event forOrder() {
        return new Event(CUevent_flags.CU_EVENT_DISABLE_TIMING);
    }

    /** Makes all that the stream gets from now on wait for it. */
    public void holdUp(CUstream stream) {
        Driver.check(JCudaDriver.cuStreamWaitEvent(stream, handle, 0));
    }

    /** Puts it after all that the stream has so far. */
    public void mark(CUstream stream) {
        Driver.check(JCudaDriver.cuEventRecord(handle, stream));
    }

    public void await() {
        Driver.check(JCudaDriver.cuEventSynchronize(handle));
    }

    boolean isPending() {
        return JCudaDriver.cuEventQuery(handle) == CUresult.CUDA_ERROR_NOT_READY;
    }

    public long address() {
        return Driver.addressOf(handle);
    }

    @Override
    public void close() {
        Driver.check(JCudaDriver.cuEventDestroy(handle));
    }
}
