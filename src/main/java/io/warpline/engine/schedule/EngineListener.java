package io.warpline.engine.schedule;

import io.warpline.device.DeviceInfo;
import io.warpline.engine.memory.TransferListener;

/** Hears what devices do. It is called with no lock of the scheduler held, and must be quick. */
public interface EngineListener extends TransferListener {
    void batchEnded(DeviceInfo device, int jobs);
}
