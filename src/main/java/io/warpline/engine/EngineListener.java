package io.warpline.engine;

import io.warpline.device.DeviceInfo;

/** Hears what devices do. It is called on lanes, with no lock held, and must be quick. */
public interface EngineListener {
    void launchEnded(DeviceInfo device, int jobs, long uploadedBytes, long downloadedBytes);
}
