package io.warpline.cuda.driver;

import java.lang.foreign.MemorySegment;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Cuts a copy between the host and the device into chunks, so that other copies can get between them. */
public final class ChunkedCopy {
    public static final long CHUNK_BYTES = 4L << 20;

    private ChunkedCopy() {}

    /** Copies a chunk, and returns the driver's result. */
    public interface Copy {
        int of(Pointer host, CUdeviceptr device, long sizeBytes);
    }

    public static void forEachChunk(MemorySegment host, long deviceAddress, Copy copy) {
        for (long done = 0; done < host.byteSize(); done += CHUNK_BYTES) {
            Driver.check(copy.of(
                    Driver.host(host.asSlice(done)),
                    Driver.device(deviceAddress + done),
                    Math.min(CHUNK_BYTES, host.byteSize() - done)));
        }
    }
}
