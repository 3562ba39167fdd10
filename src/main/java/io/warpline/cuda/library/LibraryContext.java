package io.warpline.cuda.library;

import io.warpline.device.Frame;
import java.lang.foreign.MemorySegment;

/** What a library's routine needs of the launch that calls it. */
public interface LibraryContext {
    CudaStream stream();

    Frame frame();

    /** Scratch memory on the device, which the next call may hand out again. */
    long workspace(long sizeBytes);

    /** The same, on the host. */
    MemorySegment hostWorkspace(long sizeBytes);

    /** Enqueues a copy within the device. */
    void copy(long source, long target, long sizeBytes);
}
