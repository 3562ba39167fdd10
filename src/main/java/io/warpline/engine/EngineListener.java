package io.warpline.engine;

import io.warpline.device.DeviceInfo;

/** Hears what devices do. It is called with no lock of the scheduler held, and must be quick. */
public interface EngineListener {
    void launchEnded(DeviceInfo device, int jobs);

    void transferred(DeviceInfo device, long uploadedBytes, long downloadedBytes);
}
