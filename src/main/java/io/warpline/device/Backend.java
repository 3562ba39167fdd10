package io.warpline.device;

import io.warpline.compiler.Capabilities;
import java.util.List;

/** The devices of one kind that this process uses. */
public interface Backend extends AutoCloseable {
    List<Device> devices();

    /** Host memory that these devices can copy to and from at full speed. */
    MemorySource hostMemory();

    /** The page-locked host memory of pools and lanes. */
    default long pinnedBytes() {
        return 0;
    }

    Capabilities capabilities();

    /** Call it after every lane has been closed and all host memory returned. */
    @Override
    void close();
}
