package io.warpline.engine.memory;

import io.warpline.device.DeviceInfo;

/** Hears of the bytes that cross between the host and a device. */
public interface TransferListener {
    void transferred(DeviceInfo device, long uploadedBytes, long downloadedBytes);
}
